---
# Backs Redis up, deletes its keys, and restores the backup into a second cluster.
scenario:
  name: redis_cluster_restore
  test_sequence: [create, converge, side_effect, verify, cleanup, destroy]
