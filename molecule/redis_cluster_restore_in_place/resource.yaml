---
apiVersion: rolecall.dev/v1alpha1
kind: RedisCluster
metadata:
  name: cache
spec:
  replicasPerShard: 0
  deletionPolicy: Delete
