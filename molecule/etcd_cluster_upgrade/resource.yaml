---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdCluster
metadata:
  name: store
spec:
  version: 3.4.23
  deletionPolicy: Delete
