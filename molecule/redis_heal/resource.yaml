---
apiVersion: rolecall.dev/v1alpha1
kind: Redis
metadata:
  name: queue
spec:
  deletionPolicy: Delete
