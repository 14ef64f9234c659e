---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the members and the data
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/check.yml
      vars: {expected_size: 1}
