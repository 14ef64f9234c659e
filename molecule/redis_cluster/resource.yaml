---
apiVersion: rolecall.dev/v1alpha1
kind: RedisCluster
metadata:
  name: cache
spec:
  # The oldest major version that the role supports. The end-to-end tests run Redis 8 and Valkey.
  version: 7.4.7
  config:
    maxmemory: 100mb
  deletionPolicy: Delete
