---
- name: Upgrade
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../redis/tasks/write.yml

    - name: Change the version
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_spec: {version: 8.8.0}}
