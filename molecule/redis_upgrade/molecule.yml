---
# Upgrades Redis by one major version, with one failover.
scenario:
  name: redis_upgrade
  test_sequence: [create, converge, side_effect, verify, destroy]
