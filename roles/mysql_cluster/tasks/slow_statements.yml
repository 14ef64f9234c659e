---
- name: slow_statements | Read the digests
  rolecall.ops.mysql_statement_info:
    nodes: "{{ __mysql_asked }}"
    limit: "{{ cr.spec.monitoring.slowStatements }}"
    timeout: 2
  register: __mysql_slow
  when: cr.spec.monitoring.slowStatements > 0
  vars: &asked
    __mysql_asked: >-
      {{ __mysql_observed.nodes | selectattr('reachable') | map('dict2items') | map('selectattr', 'key', 'in', ['pod', 'ip']) | map('items2dict') }}

- name: slow_statements | Report them, and have the operator look again every minute
  rolecall.ops.report:
    status:
      slowStatements: "{{ __mysql_slow.statements | default([]) or none }}"
    checks: "{{ [__mysql_slow_check] if 'statements' in __mysql_slow else [] }}"
  vars:
    <<: *asked
    __mysql_slow_check:
      name: slow statements
      module: rolecall.ops.mysql_statement_info
      args: "{{ mysql_cluster_login | combine({'nodes': __mysql_asked, 'limit': cr.spec.monitoring.slowStatements, 'timeout': 2}) }}"
      returned: "{{ __mysql_slow }}"
      compare: [statements]
      every: 1m
