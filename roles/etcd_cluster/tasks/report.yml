---
- name: report | Evaluate the health of the cluster
  ansible.builtin.set_fact:
    __etcd_cluster_health: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_health(
           __etcd_cluster_plan, cr | combine({'status': cr.status | combine(store_record | rolecall.ops.status_for_record)}), __etcd_cluster_health_inputs) }}
  vars:
    __etcd_cluster_health_inputs:
      problems: "{{ __etcd_cluster_spec_errors }}"
      warnings: "{{ store_warnings | default([]) + backup_problems | default([]) + __etcd_cluster_rollout_gate.problems + __etcd_cluster_password_warnings }}"
      version: "{{ __etcd_cluster_upgrade_path.version }}"
      operation: >-
        {{ {'reason': 'Restoring', 'message': __etcd_cluster_seed_state.message, 'hides_details': not __etcd_cluster_plan.leader}
           if __etcd_cluster_seed_state.phase | default('Failed') != 'Failed'
           else {'reason': 'Restoring', 'message': 'The restored cluster is growing.', 'requeue_after': '1s'}
           if __etcd_cluster_restore.growing and not __etcd_cluster_restore.grown else __etcd_cluster_upgrade.finding }}
      quota: "{{ __etcd_cluster_quota }}"
      # Only the message about a lost quorum needs it, so other runs do not list the backups.
      last_backup: >-
        {{ query('kubernetes.core.k8s', kind='EtcdBackup', **__etcd_cluster_rolecall_api)
           | rolecall.ops.etcd_last_backup(__etcd_cluster_name, __etcd_cluster_k8s_state.cluster_id)
           if store_record.formed is defined and __etcd_cluster_plan.leader is none else none }}
      retry_reason: "{{ __etcd_cluster_step_result.deferred | default(none) }}"
      rotating: "{{ __etcd_cluster_system_secret_desired != __etcd_cluster_system_secret_current }}"

- name: report | Update the record, which survives the loss of status
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: try_to_remember.yml
  when: store_record | rolecall.ops.updated_record(store_changes) != store_record
  vars:
    store_changes: "{{ __etcd_cluster_health.status | combine(__etcd_cluster_settled_status) | rolecall.ops.status_for_record }}"

- name: report | Publish the members, their roles and their health
  rolecall.ops.report:
    ready: "{{ __etcd_cluster_health.ready }}"
    stalled: "{{ __etcd_cluster_health.stalled }}"
    reason: "{{ __etcd_cluster_spec_error_reason if __etcd_cluster_health.reason == 'InvalidSpec' else __etcd_cluster_health.reason }}"
    message: "{{ __etcd_cluster_health.message }}"
    conditions: "{{ __etcd_cluster_health.conditions }}"
    ahead: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_upcoming_steps(cr.spec, __etcd_cluster_upgrade_path.steps, __etcd_cluster_k8s_state.bootstrapped)
         if ansible_check_mode and __etcd_cluster_spec_valid else omit }}
    status: >-
      {{ __etcd_cluster_health.status | combine(__etcd_cluster_settled_status, {
           'warnings': __etcd_cluster_known_issues or none,
           'upgrade': __etcd_cluster_upgrade.status,
           'volumesGoneSince': __etcd_cluster_restore.gone_since}) }}
    requeue_after: >-
      {{ __etcd_cluster_health.requeue_after
         or (__etcd_cluster_all_requeue_seconds | min ~ 's' if __etcd_cluster_all_requeue_seconds else omit) }}
  vars:
    __etcd_cluster_all_requeue_seconds: "{{ __etcd_cluster_requeue_seconds + backup_timers | default([]) }}"

- name: report | Run the user's hooks that come after scaling or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: after.yml
  when: __etcd_cluster_has_hooks and __etcd_cluster_apply_failed is not defined
  vars:
    store_hook_fields: "{{ __etcd_cluster_hook_fields }}"
    store_health: "{{ __etcd_cluster_health | combine({'ready': __etcd_cluster_converged}) }}"

- name: report | Request or keep a turn to restart pods (--max-rolling)
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: turn.yml
  when: not __etcd_cluster_health.stalled and (store_rollout_waits or not __etcd_cluster_health.ready)
  vars:
    store_rollout_gate: "{{ __etcd_cluster_rollout_gate }}"
    store_rollout_waits: "{{ (__etcd_cluster_plan.rollout_waits or __etcd_cluster_upgrade.waits) and __etcd_cluster_plan.step.action is none }}"
    store_outdated: "{{ __etcd_cluster_members | map(attribute='outdated') is any or __etcd_cluster_upgrade_path.steps | length > 0 }}"
    store_restarting: "{{ not __etcd_cluster_members | map(attribute='ready') is all or __etcd_cluster_upgrade.under_way }}"

- name: report | Fail the run if a step has failed
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: store_failures is defined
