- hosts: localhost
  gather_facts: false
  collections:
    - kubernetes.core
    - operator_sdk.util
  roles:
    - portal
