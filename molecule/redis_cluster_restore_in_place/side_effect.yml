---
- name: Back up and restore, with this folder's backup.yaml and restore.yaml
  ansible.builtin.import_playbook: ../redis_cluster_restore/side_effect.yml
