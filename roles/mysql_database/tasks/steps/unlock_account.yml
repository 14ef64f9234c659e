---
# mysql_user would also remove a REQUIRE clause that someone has added.
- name: steps | unlock_account | Let clients log in
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args:
      query: ALTER USER %s@'%%' ACCOUNT UNLOCK
      positional_args: ["{{ __mysql_database_names.user }}"]
