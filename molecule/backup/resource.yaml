---
apiVersion: rolecall.dev/v1alpha1
kind: RedisCluster
metadata:
  name: cache
spec:
  replicasPerShard: 0
  deletionPolicy: Delete
---
apiVersion: rolecall.dev/v1alpha1
kind: RedisBackup
metadata:
  name: first
spec:
  cluster: cache
  prove: true
