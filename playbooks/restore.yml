---
- name: Report the progress of a restore in place
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.restore
