---
apiVersion: rolecall.dev/v1alpha1
kind: RedisCluster
metadata:
  name: copy
spec:
  replicasPerShard: 0
  restoreFrom: {backup: first}
  deletionPolicy: Delete
