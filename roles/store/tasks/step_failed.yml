---
# Use this in the rescue block of a healing step. The run does not fail, so that no backoff delays the next attempt.
- name: step_failed | Add the failure to this run's list
  ansible.builtin.set_fact:
    store_step_failures: >-
      {{ store_step_failures | default([]) + [ansible_failed_task.name ~ ': ' ~ ansible_failed_result | rolecall.ops.failure_message] }}

- name: step_failed | Emit an Event for the failure
  rolecall.ops.event:
    type: Warning
    reason: HealingFailed
    message: "{{ store_step_failures | last }}"
