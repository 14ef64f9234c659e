---
- name: finish | Report the state of the cluster
  ansible.builtin.import_tasks: report.yml

- name: finish | Leave the rest to the next run
  ansible.builtin.meta: end_role
