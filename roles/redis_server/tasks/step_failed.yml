---
- name: step_failed | Add the failure to this run's list
  ansible.builtin.set_fact:
    redis_server_failures: >-
      {{ redis_server_failures | default([]) + [ansible_failed_task.name ~ ': ' ~ ansible_failed_result | rolecall.ops.failure_message] }}

- name: step_failed | Emit an Event for the failure
  rolecall.ops.event:
    type: Warning
    reason: HealingFailed
    message: "{{ redis_server_failures | last }}"
