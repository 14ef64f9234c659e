---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the members and the data
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/check.yml
      vars: {expected_size: 3}

    - name: Check that a new member has replaced the lost one
      ansible.builtin.assert:
        that:
          - members | map(attribute='name') | sort == ['store-etcd-1-0', 'store-etcd-2-0', 'store-etcd-3-0']
