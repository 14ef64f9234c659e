---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdCluster
metadata:
  name: store
spec:
  # The oldest version that the role supports. The end-to-end tests run 3.5.
  version: 3.4.16
  deletionPolicy: Delete
