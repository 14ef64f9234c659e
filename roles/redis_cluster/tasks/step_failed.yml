---
- name: step_failed | Add the failure to this run's list
  ansible.builtin.set_fact:
    __redis_cluster_failures: >-
      {{ __redis_cluster_failures | default([]) + [ansible_failed_task.name ~ ': ' ~ ansible_failed_result | rolecall.ops.failure_message] }}

- name: step_failed | Emit an Event for the failure
  rolecall.ops.event:
    type: Warning
    reason: HealingFailed
    message: "{{ __redis_cluster_failures | last }}"
