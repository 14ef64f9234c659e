---
# `make drill` serves the chart of examples/bookstore at this address, and allows it in ROLECALL_ALLOWED_URLS.
resource:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: installer}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: installer}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
    subjects: [{kind: ServiceAccount, name: installer}]
  - apiVersion: rolecall.dev/v1alpha1
    kind: ChartRelease
    metadata: {name: books}
    spec:
      serviceAccountName: installer
      chart: {repository: "http://127.0.0.1:8879", name: bookstore, version: 1.0.0}
edits:
  - name: upgrade
    spec: {values: {replicas: 2}}
bad:
  - name: a value that Kubernetes refuses
    spec: {values: {replicas: -1}}
ignore:  # each attempt creates a Helm revision, so the numbers differ
  - ChartRelease:status.release.revision
  - ChartRelease:status.release.healthy.revision
