---
apiVersion: rolecall.dev/v1alpha1
kind: Redis
metadata:
  name: queue
spec:
  config:
    maxmemory: 100mb
  deletionPolicy: Delete
