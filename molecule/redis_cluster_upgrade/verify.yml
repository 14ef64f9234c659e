---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the shards and the data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/check.yml
      vars: {expected_shards: 3, expected_replicas: 1}

    - name: Ask each node for its version
      ansible.builtin.include_tasks: ../redis_cluster/tasks/shell.yml
      vars:
        client_script: redis-cli --cluster call 127.0.0.1:6379 info server

    - name: Check that all run the new version
      ansible.builtin.assert:
        that:
          - client.stdout.count('redis_version:8.8.0') == 6
