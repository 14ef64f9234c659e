---
apiVersion: rolecall.dev/v1alpha1
kind: RedisRestore
metadata:
  name: recovery
spec:
  cluster: cache
  backup: by-hand
  # To restore over a cluster that still serves all its data, add `force: true`.
