---
# Upgrades etcd by one minor version, which includes a backup and its test restore.
scenario:
  name: etcd_cluster_upgrade
  test_sequence: [create, converge, side_effect, verify, destroy]
