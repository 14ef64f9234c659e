---
- name: health | Ask Kubernetes why a pod is missing
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refusals.yml}
  when: not store_statefulsets or store_statefulsets | rolecall.ops.lacking_pods(store_pods) is truthy

- name: health | Turn the facts and the steps taken into the status
  ansible.builtin.set_fact:
    store_health: "{{ __redis_observed.nodes | rolecall.ops.redis_replication_health(redis, cr, __redis_inputs) | rolecall.ops.store_report(store_run) }}"
  vars:
    __redis_inputs:
      record: "{{ store_record }}"
      problems: "{{ store_spec_errors }}"
      warnings: "{{ store_warnings | default([]) + backup_problems | default([]) + store_rollout_gate.problems }}"
      steps: "{{ store_steps_taken | rolecall.ops.steps_with_result(store_step_result) }}"
      failures: "{{ store_step_failures | default([]) }}"
      restore_job: "{{ redis_server_restore_job | default(none) }}"
      source_state: "{{ __redis_source }}"
      now: "{{ now().timestamp() }}"
      dry_run: "{{ ansible_check_mode }}"

- name: health | Have the operator ask the servers every two seconds, and start a run when something has happened
  rolecall.ops.report:
    checks: >-
      {{ [__redis_observed.nodes | rolecall.ops.redis_replication_check(redis_server_login)]
         + __redis_observed.nodes | rolecall.ops.redis_usage_checks(redis_server_login, store_volume_plan.limits | default({}), {}) }}
  environment: "{{ redis_server_network_env }}"
