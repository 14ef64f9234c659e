---
apiVersion: rolecall.dev/v1alpha1
kind: RedisRestore
metadata:
  name: back
spec:
  cluster: cache
  backup: first
  force: true  # the cluster still serves
