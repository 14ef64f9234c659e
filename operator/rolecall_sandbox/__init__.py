"""A real Kubernetes cluster for development and tests. It runs in Linux namespaces, without Docker or outside access.

Start reading at lifecycle.py (`up` and `down`). cluster/ runs inside the namespaces, images/ builds the container
images, and packages/ downloads the programs.
"""
