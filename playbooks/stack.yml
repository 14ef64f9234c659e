---
- name: Reconcile a Stack
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.stack
