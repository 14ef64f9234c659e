---
requires_ansible: ">=2.19.0"

action_groups:
  redis:  # the modules that log in to nodes
    - redis_acl
    - redis_claim_slots
    - redis_config
    - redis_failover
    - redis_forget
    - redis_meet
    - redis_move_slots
    - redis_node_info
    - redis_repair_slots
    - redis_replicate
    - redis_slots
