---
# Destroys the volume of a member, which the role must replace.
scenario:
  name: etcd_cluster_heal
  test_sequence: [create, converge, side_effect, verify, destroy]
