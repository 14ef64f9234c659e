---
- name: Reconcile a RedisCluster
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.redis_cluster
