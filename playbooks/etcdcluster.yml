---
- name: Reconcile an EtcdCluster
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.etcd_cluster
