---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdRestore
metadata:
  name: recovery
spec:
  cluster: store
  backup: by-hand
  # Over a cluster that still has a quorum, it needs `force: true`.
