---
# Backs Redis up, deletes its keys, and restores the backup in place.
scenario:
  name: redis_cluster_restore_in_place
  test_sequence: [create, converge, side_effect, verify, cleanup, destroy]
