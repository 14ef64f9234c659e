---
- name: Scale out and in
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/write.yml

    - name: Scale out
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_spec: {size: 5}}

    - name: Check the members and the data
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/check.yml
      vars: {expected_size: 5}

    - name: Scale in
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_spec: {size: 3}}
