---
- name: Reconcile a Prometheus
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.prometheus
