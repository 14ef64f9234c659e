---
# An open transaction would block DROP DATABASE.
- name: steps | drop | List the user's connections
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args:
      query: SELECT CONCAT('KILL ', ID) AS statement FROM performance_schema.processlist WHERE USER = BINARY %s
      positional_args: ["{{ __mysql_database_names.user }}"]
  register: __mysql_database_connections
  check_mode: false

- name: steps | drop | Close them
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args: {query: "{{ __mysql_database_connections.query_result[0] | map(attribute='statement') }}"}
  when: __mysql_database_connections.query_result[0] is truthy

- name: steps | drop | Drop the database
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_db
    args: {name: ["{{ __mysql_database_names.database }}"], state: absent}
    timeout: 120

- name: steps | drop | Drop the account, whose mark was the proof that the database is ours
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_user
    args: {name: "{{ __mysql_database_names.user }}", host: "%", state: absent, column_case_sensitive: true}
