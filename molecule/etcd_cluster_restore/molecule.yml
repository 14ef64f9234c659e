---
# Backs etcd up, damages its data, and restores the backup in place.
scenario:
  name: etcd_cluster_restore
  test_sequence: [create, converge, side_effect, verify, cleanup, destroy]
