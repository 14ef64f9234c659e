---
- name: Take a backup of a store
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.backup
