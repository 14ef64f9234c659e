---
- name: Give an application its MySQL database
  hosts: localhost
  gather_facts: false
  roles:
    - rolecall.ops.mysql_database
