---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the primary and the data
      ansible.builtin.include_tasks: ../redis/tasks/check.yml

    - name: Check that the primary runs the new version
      ansible.builtin.assert:
        that: client.stdout is search('redis_version:8.8.0')
