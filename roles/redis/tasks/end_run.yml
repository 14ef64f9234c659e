---
- name: end_run | Fail the run if a step has failed
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: raise_failures.yml}
  when: store_failures is defined

- name: end_run | End the run
  ansible.builtin.meta: end_role
