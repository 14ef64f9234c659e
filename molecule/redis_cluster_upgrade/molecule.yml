---
# Upgrades Redis by one major version, with a failover in each shard.
scenario:
  name: redis_cluster_upgrade
  test_sequence: [create, converge, side_effect, verify, destroy]
