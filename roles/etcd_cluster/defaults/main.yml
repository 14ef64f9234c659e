---
etcd_cluster_repository: gcr.io/etcd-development/etcd

# The lowest release of each minor version from which etcd may go on to the next. An upgrade stops there on its way.
etcd_cluster_upgrade_floors:
  "3.5": 3.5.32  # below it, promoted members can be learners again in 3.6, and removed ones can come back
  "3.6": 3.6.11

etcd_cluster_default_config:
  # In 3.4 a member that comes back would otherwise force an election.
  pre-vote: true
  logger: zap
