---
requires_ansible: ">=2.18.0"  # the plugins. The roles need 2.19

action_groups:
  redis:  # the modules that log in to nodes
    - redis_acl
    - redis_claim_slots
    - redis_config
    - redis_copy_definitions
    - redis_delete_volumes
    - redis_disconnect
    - redis_end_rejoin_delay
    - redis_failover
    - redis_follow
    - redis_forget
    - redis_hand_over
    - redis_import
    - redis_meet
    - redis_move_slots
    - redis_node_info
    - redis_plan_moves
    - redis_promote
    - redis_repair_slots
    - redis_replicate
    - redis_restart_pod
    - redis_server_info
    - redis_server_summary_info
    - redis_slots
    - redis_summary_info
    - redis_usage_info
  etcd:
    - etcd_add_learner
    - etcd_auth
    - etcd_compact
    - etcd_defragment
    - etcd_disarm_nospace
    - etcd_discard_member
    - etcd_member_info
    - etcd_move_leader
    - etcd_promote
    - etcd_remove_member
    - etcd_restart_member
    - etcd_summary_info
  mysql:
    - mysql_clone
    - mysql_database_info
    - mysql_delete_volumes
    - mysql_follow
    - mysql_hand_over
    - mysql_isolate
    - mysql_open
    - mysql_password
    - mysql_promote
    - mysql_require_acks
    - mysql_restart_pod
    - mysql_retire
    - mysql_server_info
    - mysql_stop_receiving
    - mysql_summary_info
    - mysql_usage_info
