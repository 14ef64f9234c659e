---
- name: Reconcile a MySQLCluster
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.mysql_cluster
