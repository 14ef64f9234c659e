---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdRestore
metadata:
  name: recovery
spec:
  cluster: store
  backup: by-hand
  # To restore over a cluster that still has a quorum, add `force: true`.
