---
apiVersion: rolecall.dev/v1alpha1
kind: Redis
metadata:
  name: queue
spec:
  version: 7.4.7
  deletionPolicy: Delete
