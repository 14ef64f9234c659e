---
- name: health | Ask Kubernetes why a pod is missing
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refusals.yml}
  when: not store_statefulsets or store_statefulsets | rolecall.ops.lacking_pods(store_pods) is truthy

- name: health | Schedule a run for when an old password or a kept volume expires
  ansible.builtin.set_fact:
    store_timers: "{{ store_timers + __mysql_observed.nodes | rolecall.ops.mysql_timers(__mysql_layout.kept_volumes, now().timestamp()) }}"

- name: health | Turn the facts and the steps taken into the status
  ansible.builtin.set_fact:
    store_health: "{{ __mysql_observed.nodes | rolecall.ops.mysql_health(mysql, cr, __mysql_inputs) | rolecall.ops.store_report(store_run) }}"
  vars:
    __mysql_inputs:
      record: "{{ store_record }}"
      problems: "{{ store_spec_errors }}"
      warnings: "{{ store_warnings | default([]) + backup_problems | default([]) + store_rollout_gate.problems }}"
      steps: "{{ store_steps_taken | rolecall.ops.steps_with_result(store_step_result) }}"
      failures: "{{ store_step_failures | default([]) }}"
      kept_volumes: "{{ __mysql_layout.kept_volumes }}"
      restore: "{{ store_record | rolecall.ops.mysql_restore_finding(__mysql_restore_state | default(none)) }}"
      source_problem: "{{ __mysql_source_answer.problem | default('') }}"
      now: "{{ now().timestamp() }}"
      dry_run: "{{ ansible_check_mode }}"

- name: health | Have the operator ask the servers every two seconds, and start a run when something has happened
  rolecall.ops.report:
    checks: "{{ __mysql_observed.nodes | rolecall.ops.mysql_checks(mysql_cluster_login, store_volume_plan.limits | default({})) }}"
