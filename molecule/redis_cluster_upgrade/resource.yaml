---
apiVersion: rolecall.dev/v1alpha1
kind: RedisCluster
metadata:
  name: cache
spec:
  version: 7.4.7
  deletionPolicy: Delete
