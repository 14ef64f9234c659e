---
- name: steps | mark_account | Write the mark
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args:
      query: ALTER USER %s@'%%' ATTRIBUTE %s
      positional_args: ["{{ __mysql_database_names.user }}", "{{ {'rolecallDatabase': database.mark} | to_json }}"]

- name: steps | mark_account | Say that the user was adopted
  rolecall.ops.event:
    reason: UserAdopted
    message: The user {{ __mysql_database_names.user }} existed already. This resource now sets its password and its rights.
  when: not database.owns_account
