---
- name: Reconcile an App
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.app
