---
- name: refuse | Put the fatal errors first
  ansible.builtin.set_fact:
    store_spec_errors: "{{ __redis_cluster_fatal_errors + store_spec_errors }}"

- name: refuse | Report what must be corrected
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refuse.yml}

- name: refuse | End the run without changing anything
  ansible.builtin.meta: end_role
