---
- name: steps | grant_rights | Set the account's privileges
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_user
    args:
      name: "{{ __mysql_database_names.user }}"
      host: "%"
      priv: "{{ __mysql_database_observed.pattern }}.*:ALL"
      column_case_sensitive: true

- name: steps | grant_rights | Warn that a change by hand was undone
  rolecall.ops.event:
    type: Warning
    reason: RightsReset
    message: >-
      The user {{ __mysql_database_names.user }} has all rights on {{ __mysql_database_names.database }} again, and no others.
      To give it more, grant it a role.
  when: database.owns_account and not database.locked
