---
- name: Follow an EtcdRestore
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.etcd_restore
