---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdCluster
metadata:
  name: store
spec:
  version: 3.5.16
  size: 1
  deletionPolicy: Delete
