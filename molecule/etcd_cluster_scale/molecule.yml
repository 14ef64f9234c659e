---
# Grows etcd from 3 members to 5, and shrinks it to 3 again.
scenario:
  name: etcd_cluster_scale
  test_sequence: [create, converge, side_effect, verify, destroy]
