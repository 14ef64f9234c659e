---
redis_cluster_default_config:
  cluster-node-timeout: 5000
  # A shard has few replicas, so waiting to serve several with one snapshot gains nothing.
  repl-diskless-sync-delay: 0
  # The append-only file holds the data. Snapshots would only add forks.
  save: ""

redis_cluster_repositories:
  redis: redis
  valkey: valkey/valkey
