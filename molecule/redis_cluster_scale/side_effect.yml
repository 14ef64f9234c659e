---
- name: Scale out and in
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/write.yml

    - name: Scale out
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_spec: {shards: 4, replicasPerShard: 1}}

    - name: Check the shards and the data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/check.yml
      vars: {expected_shards: 4, expected_replicas: 1}

    - name: Scale in
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_spec: {shards: 3, replicasPerShard: 0}}
