---
# mysql_user cannot keep two passwords.
- name: steps | set_password | Set the password
  rolecall.ops.mysql_password:
    namespace: "{{ cr.metadata.namespace }}"
    password: "{{ __mysql_database_primary.login.password }}"
    ca: "{{ __mysql_database_primary.login.ca }}"
    primary: "{{ __mysql_database_primary.server }}"
    user: "{{ __mysql_database_names.user }}"
    user_password: "{{ __mysql_database_passwords.wanted }}"
    overlap: "{{ cr.spec.auth.overlapSeconds if database.is_rotation else 0 }}"
