---
# Destroys the volume of a master. Its replica takes over, and the role must make the empty pod a replica.
scenario:
  name: redis_cluster_heal
  test_sequence: [create, converge, side_effect, verify, destroy]
