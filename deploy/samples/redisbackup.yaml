---
apiVersion: rolecall.dev/v1alpha1
kind: RedisBackup
metadata:
  name: by-hand
spec:
  cluster: cache
