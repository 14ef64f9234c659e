---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the shards and the data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/check.yml
      vars: {expected_shards: 3, expected_replicas: 0}
