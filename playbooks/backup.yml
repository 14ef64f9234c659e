---
- name: Take an EtcdBackup or a RedisBackup
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.backup
