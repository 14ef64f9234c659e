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

redis_cluster_exporter_image: oliver006/redis_exporter:v1.69.0
redis_cluster_domain: cluster.local

# Of the memory limit, when spec.config has no maxmemory. A fork under heavy writes can double what the data takes.
redis_cluster_memory_share: 0.5

redis_cluster_migration: auto
redis_cluster_batch_seconds: 5
