---
# Deletes the volume and the pod of the primary. The replica must take over, and the empty pod become its replica.
scenario:
  name: redis_heal
  test_sequence: [create, converge, side_effect, verify, destroy]
