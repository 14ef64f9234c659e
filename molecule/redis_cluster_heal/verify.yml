---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the shards and the data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/check.yml
      vars: {expected_shards: 3, expected_replicas: 1}

    - name: List the nodes
      ansible.builtin.include_tasks: ../redis_cluster/tasks/shell.yml
      vars:
        client_script: redis-cli cluster nodes

    - name: Check that the lost node's ID is forgotten
      ansible.builtin.assert:
        that:
          - client.stdout_lines | length == 6
