---
- name: health | Ask Kubernetes why a pod is missing
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refusals.yml}
  when: not store_statefulsets or store_statefulsets | rolecall.ops.lacking_pods(store_pods) is truthy

- name: health | Turn the facts and the steps taken into the status
  ansible.builtin.set_fact:
    store_health: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_health(redis, store_resource, __redis_cluster_inputs)
         | rolecall.ops.store_report(store_run) }}
  vars:
    __redis_cluster_inputs:
      record: "{{ store_record }}"
      selector: "{{ store_selector }}"
      problems: "{{ store_spec_errors }}"
      warnings: "{{ store_warnings | default([]) + backup_problems | default([]) + store_rollout_gate.problems }}"
      steps: "{{ store_steps_taken | rolecall.ops.steps_with_result(store_step_result) }}"
      failures: "{{ store_step_failures | default([]) }}"
      restore_job: "{{ redis_server_restore_job | default(none) }}"
      now: "{{ now().timestamp() }}"
      ahead: >-
        {{ __redis_cluster_observed.nodes | rolecall.ops.redis_upcoming_steps(store_resource.spec, store_record.formed | default(false), redis.outdated_pods)
           if ansible_check_mode and store_spec_valid else none }}

- name: health | Have the operator ask the nodes every few seconds, and start a run when something has happened
  rolecall.ops.report:
    checks: >-
      {{ [__redis_cluster_observed.nodes | rolecall.ops.redis_check(redis_server_login)]
         + __redis_cluster_observed.nodes
           | rolecall.ops.redis_usage_checks(redis_server_login, store_volume_plan.limits | default({}), redis.autoscaling.ranges) }}
  environment: "{{ redis_server_network_env }}"
