---
# Adds a shard and replicas to Redis, and removes them again.
scenario:
  name: redis_cluster_scale
  test_sequence: [create, converge, side_effect, verify, destroy]
