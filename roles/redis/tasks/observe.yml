---
- name: observe | Read the role and the replication state of every server
  rolecall.ops.redis_server_info:
    nodes: "{{ redis_server_members | rolecall.ops.redis_with_selection(__redis_selected) }}"
    timeout: 1.5
  register: __redis_observed

- name: observe | Ask the source of an import how far it is
  rolecall.ops.redis_import_info:
    namespace: "{{ cr.metadata.namespace }}"
    pod: "{{ __redis_selected }}"
  when:
    - not store_record['import'].done | default(true) and not ansible_check_mode  # check mode runs no command in a pod
    - __redis_observed.nodes | selectattr('in_service') | selectattr('reachable') | selectattr('follows') | list | length > 0
  register: __redis_source
  failed_when: false  # The lag is then unknown, and a cut-over waits.

- name: observe | Set the facts in `redis`
  ansible.builtin.set_fact:
    redis: >-
      {{ __redis_observed.nodes | rolecall.ops.redis_replication_view(
           store_record,
           cr.spec,
           spec_valid=store_spec_valid,
           may_restart=store_rollout_gate.allowed,
           consent=cr.metadata.annotations['rolecall.dev/accept-data-loss'] | default(''),
           failover_to=store_failover.to,
           acl_revision=store_system_secret_desired['acl-revision'],
           replication_user=redis_server_replication_users[0].name,
           fixed_settings=redis_server_configured.fixed | default([]),
           source_state=__redis_source,
           restore=redis_server_restore_stage) }}
    store_view_used: null
