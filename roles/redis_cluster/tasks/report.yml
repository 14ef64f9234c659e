---
- name: report | Judge the health of the cluster
  ansible.builtin.set_fact:
    __redis_cluster_health: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_health(
           __redis_cluster_formed, __redis_cluster_plan, __redis_cluster_moves,
           __redis_cluster_problems, store_warnings | default([]) + backup_problems | default([]) + __redis_cluster_gate.problems) }}

- name: report | Remember what must outlive the status
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: try_to_remember.yml
  when: store_record | rolecall.ops.updated_record(store_changes) != store_record
  vars:
    store_changes: "{{ __redis_cluster_health.status | combine(__redis_cluster_settled) | rolecall.ops.facts_to_remember }}"

- name: report | Publish the shards, their slots and their roles
  rolecall.ops.report:
    ready: "{{ __redis_cluster_health.ready }}"
    stalled: "{{ __redis_cluster_health.stalled }}"
    reason: "{{ __redis_cluster_refusal if __redis_cluster_health.reason == 'InvalidSpec' else __redis_cluster_health.reason }}"
    message: "{{ __redis_cluster_health.message }}"
    conditions: "{{ __redis_cluster_health.conditions }}"
    ahead: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_outlook(cr.spec, __redis_cluster_formed, __redis_cluster_plan.outdated)
         if ansible_check_mode and __redis_cluster_accepted else omit }}
    status: "{{ __redis_cluster_health.status | combine(__redis_cluster_settled) }}"
    requeue_after: >-
      {{ __redis_cluster_health.requeue_after
         or (__redis_cluster_due | min | round(0, 'ceil') ~ 's' if __redis_cluster_due else omit) }}
  vars:
    __redis_cluster_due: >-
      {{ __redis_cluster_timers + backup_timers | default([]) + __redis_cluster_system | rolecall.ops.redis_overlaps_left(now().timestamp()) }}

- name: report | Run the team's hooks that come after a scale or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: after.yml
  when: __redis_cluster_has_hooks and __redis_cluster_unapplied is not defined
  vars:
    store_hook_fields: "{{ __redis_cluster_steps }}"
    store_health: "{{ __redis_cluster_health }}"

- name: report | Take turns with other stores to roll
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: turn.yml
  when: not (__redis_cluster_health.ready or __redis_cluster_health.stalled)
  vars:
    store_rollout_gate: "{{ __redis_cluster_gate }}"
    # Users and certificates that are on their way keep their own short timer.
    store_rollout_deferred: >-
      {{ __redis_cluster_could_roll and not __redis_cluster_gate.allowed
         and not __redis_cluster_plan.grant + __redis_cluster_configured.lagging | default([]) }}
    store_outdated: "{{ __redis_cluster_plan.outdated | length > 0 }}"
    store_restarting: "{{ not __redis_cluster_members | map(attribute='ready') is all }}"

- name: report | Restore the keys, before any client comes
  ansible.builtin.include_tasks: restore/load.yml
  when: __redis_cluster_unrestored | length > 0

- name: report | Fail the run if a step has failed
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: store_failures is defined
