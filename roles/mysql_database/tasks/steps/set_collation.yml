---
# mysql_db does not change a database that exists. Tables keep their own collation.
- name: steps | set_collation | Set the collation, and with it the character set
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args:
      query: ALTER DATABASE `{{ __mysql_database_names.database }}` COLLATE %s
      positional_args: ["{{ database.collation }}"]
      session_vars: {lock_wait_timeout: 2}  # the application's statements queue behind this one while it waits
