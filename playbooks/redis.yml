---
- name: Reconcile a Redis
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.redis
