---
# The status names the task that first failed with this message, not this task.
- name: raise_failures | Fail with the first deferred failure
  ansible.builtin.fail:
    msg: "{{ store_failures[0] }}"
