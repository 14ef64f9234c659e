---
- name: Clean up
  ansible.builtin.import_playbook: ../redis_cluster_restore/cleanup.yml
