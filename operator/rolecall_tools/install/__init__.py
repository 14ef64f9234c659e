"""`rolecall install` and `rolecall uninstall`.

`crds` installs and removes a project's CRDs. `crd_guard` does the same for the admission policy that protects them.
`deployment` builds the manifests that run the operator in the cluster.
"""
