---
# Status names the task that first failed with this message, and not this one.
- name: raise_failures | Fail for the step that failed earlier
  ansible.builtin.fail:
    msg: "{{ store_failures[0] }}"
