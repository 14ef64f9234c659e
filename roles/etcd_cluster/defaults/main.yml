---
etcd_cluster_repository: gcr.io/etcd-development/etcd

# For each minor version, the lowest release that can be upgraded to the next minor version. An upgrade stops at these
# releases on its way.
etcd_cluster_upgrade_floors:
  "3.5": 3.5.32  # from an older one, promoted members can become learners again in 3.6, and removed ones can return
  "3.6": 3.6.11

etcd_cluster_default_config:
  # Without it, a 3.4 member that returns forces an election.
  pre-vote: true
  logger: zap
