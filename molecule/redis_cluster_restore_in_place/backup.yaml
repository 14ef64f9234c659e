---
apiVersion: rolecall.dev/v1alpha1
kind: RedisBackup
metadata:
  name: first
spec:
  cluster: cache
