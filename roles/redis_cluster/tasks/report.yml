---
- name: report | Evaluate the health of the cluster
  ansible.builtin.set_fact:
    __redis_cluster_health: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_health(
           __redis_cluster_formed, __redis_cluster_plan, __redis_cluster_moves,
           __redis_cluster_spec_errors, store_warnings | default([]) + backup_problems | default([]) + __redis_cluster_rollout_gate.problems,
           cr=cr, now=now().timestamp()) }}

- name: report | Store the facts that must survive a loss of status
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: try_to_remember.yml
  when: store_record | rolecall.ops.updated_record(store_changes) != store_record
  vars:
    store_changes: "{{ __redis_cluster_health.status | combine(__redis_cluster_settled_status) | rolecall.ops.status_for_record }}"

- name: report | Publish the shards, their slots and their roles
  rolecall.ops.report:
    ready: "{{ __redis_cluster_health.ready }}"
    stalled: "{{ __redis_cluster_health.stalled }}"
    reason: "{{ __redis_cluster_spec_error_reason if __redis_cluster_health.reason == 'InvalidSpec' else __redis_cluster_health.reason }}"
    message: "{{ __redis_cluster_health.message }}"
    conditions: "{{ __redis_cluster_health.conditions }}"
    ahead: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_upcoming_steps(cr.spec, __redis_cluster_formed, __redis_cluster_plan.outdated)
         if ansible_check_mode and __redis_cluster_spec_valid else omit }}
    status: "{{ __redis_cluster_health.status | combine(__redis_cluster_settled_status) }}"
    requeue_after: >-
      {{ __redis_cluster_health.requeue_after
         or (__redis_cluster_all_requeue_seconds | min | round(0, 'ceil') ~ 's' if __redis_cluster_all_requeue_seconds else omit) }}
  vars:
    __redis_cluster_all_requeue_seconds: >-
      {{ __redis_cluster_requeue_seconds + backup_timers | default([])
         + __redis_cluster_system_secret_desired | rolecall.ops.redis_overlaps_left(now().timestamp()) }}

- name: report | Run the user's hooks that come after a scale or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: after.yml
  when: __redis_cluster_has_hooks and __redis_cluster_apply_failed is not defined
  vars:
    store_hook_fields: "{{ __redis_cluster_hook_fields }}"
    store_health: "{{ __redis_cluster_health }}"

- name: report | Request or keep a turn to restart pods (--max-rolling)
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: turn.yml
  when: not (__redis_cluster_health.ready or __redis_cluster_health.stalled)
  vars:
    store_rollout_gate: "{{ __redis_cluster_rollout_gate }}"
    # Not while users or certificates are still being applied, because those need their shorter requeue interval.
    store_rollout_waits: >-
      {{ __redis_cluster_rollout_pending and not __redis_cluster_rollout_gate.allowed
         and not __redis_cluster_plan.update_acl + __redis_cluster_configured.lagging | default([]) }}
    store_outdated: "{{ __redis_cluster_plan.outdated | length > 0 }}"
    store_restarting: "{{ not __redis_cluster_members | map(attribute='ready') is all }}"

- name: report | Restore the keys before clients are let in
  ansible.builtin.include_tasks: restore/load.yml
  when: __redis_cluster_pending_restore | length > 0

- name: report | Fail the run if a step has failed
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: store_failures is defined
