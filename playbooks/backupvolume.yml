---
- name: Keep a drain from leaving a store's backup PVC behind
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Guard the PVC, and move it off a cordoned node
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: guard.yml}
