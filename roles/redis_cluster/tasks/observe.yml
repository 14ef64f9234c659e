---
- name: observe | Read the role, slots and cluster view of every node
  rolecall.ops.redis_node_info:
    nodes: "{{ redis_server_members }}"
    timeout: 2
    compact: true
  register: __redis_cluster_observed

- name: observe | Set the facts in `redis`
  ansible.builtin.set_fact:
    redis: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_view(
           store_record.formed | default(false),
           spec_valid=store_spec_valid,
           may_restart=store_rollout_gate.allowed,
           consent=cr.metadata.annotations['rolecall.dev/accept-data-loss'] | default(''),
           acl_revision=store_system_secret_desired['acl-revision'],
           fixed_settings=redis_server_configured.fixed | default([]),
           failover=store_failover,
           reported_shards=cr.status.shards | default([]),
           reshard_refusal=__redis_cluster_reshard_refusal | default(none),
           autoscaling={'spec': cr.spec, 'record': store_record, 'is_blocked': store_hook_block is defined, 'now': now().timestamp()}
                       if 'autoscaling' in cr.spec else none,
           restore=redis_server_restore_stage) }}
    store_view_used: null
