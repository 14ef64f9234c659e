---
- name: Report the progress of an EtcdRestore
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.etcd_restore
