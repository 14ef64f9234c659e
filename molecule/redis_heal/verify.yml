---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the primary and the data
      ansible.builtin.include_tasks: ../redis/tasks/check.yml
