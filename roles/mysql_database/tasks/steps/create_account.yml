---
# mysql_user would add the mark in a second statement, and an account without it counts as someone else's.
# The random password is replaced before the account is unlocked.
- name: steps | create_account | Create the account with its mark
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args:
      query: CREATE USER %s@'%%' IDENTIFIED BY RANDOM PASSWORD PASSWORD EXPIRE NEVER ACCOUNT LOCK ATTRIBUTE %s
      positional_args: ["{{ __mysql_database_names.user }}", "{{ {'rolecallDatabase': database.mark} | to_json }}"]
