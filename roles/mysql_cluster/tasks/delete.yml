---
- name: delete | Delete the data if spec.deletionPolicy says so
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: delete.yml}

- name: delete | End the run, so that the finalizer is removed
  ansible.builtin.meta: end_role
