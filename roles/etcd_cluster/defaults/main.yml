---
etcd_cluster_repository: gcr.io/etcd-development/etcd

etcd_cluster_default_config:
  # In 3.4 a member that comes back would otherwise force an election.
  pre-vote: true
  logger: zap
