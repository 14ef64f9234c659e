---
# For a rescue. The run goes on, so that one step does not stop the healing, and raise_failures.yml fails it at its end.
- name: defer_failure | Note the failure
  ansible.builtin.set_fact:
    store_failures: "{{ store_failures | default([]) + [__store_failure] }}"
  vars:
    __store_failure: >-
      {{ ansible_failed_task.name ~ ' failed, and no_log hides its message' if ansible_failed_task.no_log | default(false) is truthy
         else ansible_failed_result.msg | default(ansible_failed_task.name ~ ' failed', true) }}
