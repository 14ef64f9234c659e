---
apiVersion: rolecall.dev/v1alpha1
kind: RedisCluster
metadata:
  name: cache
spec:
  shards: 3
  replicasPerShard: 0
  deletionPolicy: Delete
