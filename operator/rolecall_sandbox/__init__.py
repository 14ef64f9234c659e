"""A real Kubernetes inside Linux namespaces of its own, with no Docker and no route out."""
