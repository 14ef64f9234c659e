---
# Use this in a rescue block. The run continues, so that one failed step does not stop healing. At the end of the run,
# raise_failures.yml fails it.
- name: defer_failure | Save the failure for the end of the run
  ansible.builtin.set_fact:
    store_failures: "{{ store_failures | default([]) + [__store_failure] }}"
  vars:
    __store_failure: >-
      {{ ansible_failed_task.name ~ ' failed, and no_log hides its message' if ansible_failed_task.no_log | default(false) is truthy
         else ansible_failed_result.msg | default(ansible_failed_task.name ~ ' failed', true) }}
