---
- name: finish | Report the state of the cluster
  ansible.builtin.import_tasks: report.yml

- name: finish | End the run
  ansible.builtin.meta: end_role
