---
- name: report | Judge the health of the cluster
  ansible.builtin.set_fact:
    __etcd_cluster_health: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_health(
           __etcd_cluster_plan, cr | combine({'status': cr.status | combine(store_record | rolecall.ops.facts_to_remember)}), __etcd_cluster_notes) }}
  vars:
    __etcd_cluster_notes:
      problems: "{{ __etcd_cluster_problems }}"
      warnings: "{{ store_warnings | default([]) + backup_problems | default([]) + __etcd_cluster_gate.problems + __etcd_cluster_password_warnings }}"
      version: "{{ __etcd_cluster_course.version }}"
      undertaking: >-
        {{ {'reason': 'Restoring', 'message': __etcd_cluster_seeding.message, 'whole': not __etcd_cluster_plan.leader}
           if __etcd_cluster_seeding.phase | default('Failed') != 'Failed'
           else {'reason': 'Restoring', 'message': 'The restored cluster is growing.', 'requeue_after': '1s'}
           if __etcd_cluster_restore.growing and not __etcd_cluster_restore.grown else __etcd_cluster_upgrade.finding }}
      quota: "{{ __etcd_cluster_quota }}"
      deferred: "{{ __etcd_cluster_done.deferred | default(none) }}"
      rotating: "{{ __etcd_cluster_system != __etcd_cluster_stored }}"

- name: report | Remember what must outlive the status
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: try_to_remember.yml
  when: store_record | rolecall.ops.updated_record(store_changes) != store_record
  vars:
    store_changes: "{{ __etcd_cluster_health.status | combine(__etcd_cluster_settled) | rolecall.ops.facts_to_remember }}"

- name: report | Publish the members, their roles and their health
  rolecall.ops.report:
    ready: "{{ __etcd_cluster_health.ready }}"
    stalled: "{{ __etcd_cluster_health.stalled }}"
    reason: "{{ __etcd_cluster_refusal if __etcd_cluster_health.reason == 'InvalidSpec' else __etcd_cluster_health.reason }}"
    message: "{{ __etcd_cluster_health.message }}"
    conditions: "{{ __etcd_cluster_health.conditions }}"
    ahead: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_outlook(cr.spec, __etcd_cluster_course.steps, __etcd_cluster_roster.founded)
         if ansible_check_mode and __etcd_cluster_accepted else omit }}
    status: >-
      {{ __etcd_cluster_health.status | combine(__etcd_cluster_settled, {
           'warnings': __etcd_cluster_faults or none,
           'upgrade': __etcd_cluster_upgrade.status,
           'volumesGoneSince': __etcd_cluster_restore.gone_since}) }}
    requeue_after: "{{ __etcd_cluster_health.requeue_after or (__etcd_cluster_due | min ~ 's' if __etcd_cluster_due else omit) }}"
  vars:
    __etcd_cluster_due: "{{ __etcd_cluster_timers + backup_timers | default([]) }}"

- name: report | Run the team's hooks that come after a scale or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: after.yml
  when: __etcd_cluster_has_hooks and __etcd_cluster_unapplied is not defined
  vars:
    store_hook_fields: "{{ __etcd_cluster_steps }}"
    store_health: "{{ __etcd_cluster_health | combine({'ready': __etcd_cluster_has_arrived}) }}"

- name: report | Take turns with other stores to roll
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: turn.yml
  when: not __etcd_cluster_health.stalled and (store_rollout_deferred or not __etcd_cluster_health.ready)
  vars:
    store_rollout_gate: "{{ __etcd_cluster_gate }}"
    store_rollout_deferred: "{{ (__etcd_cluster_plan.roll_waits or __etcd_cluster_upgrade.waits) and __etcd_cluster_plan.step.action is none }}"
    store_outdated: "{{ __etcd_cluster_members | map(attribute='outdated') is any or __etcd_cluster_course.steps | length > 0 }}"
    store_restarting: "{{ not __etcd_cluster_members | map(attribute='ready') is all or __etcd_cluster_upgrade.under_way }}"

- name: report | Fail the run if a step has failed
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: store_failures is defined
