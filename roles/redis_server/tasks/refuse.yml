---
- name: refuse | Put the fatal errors first, and have the run end
  ansible.builtin.set_fact:
    store_spec_errors: "{{ __redis_server_fatal_errors + store_spec_errors }}"
    redis_server_ends_run: true

- name: refuse | Report what must be corrected
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refuse.yml}
