---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdRestore
metadata:
  name: back
spec:
  cluster: store
  backup: first
  force: true  # the cluster still has a quorum
