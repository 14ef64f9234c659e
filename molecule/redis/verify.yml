---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: tasks/write.yml

    - name: Check the primary and the data
      ansible.builtin.include_tasks: tasks/check.yml
