---
# Generated from plugins/filter/mysql_database.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_database_names
  short_description: Returns the names that follow from a MySQLDatabase
  description:
  - Returns the names that follow from a MySQLDatabase.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.mysql_database_names }}"'
RETURN:
  _value:
    description: The names.
    type: dict
    contains:
      database:
        description: The database.
      user:
        description: The user.
      of:
        description: What stands for the resource in its account's mark.
      password_secret:
        description: The Secret with the password. The default is not NAME-auth, because a store of the same name
          keeps its administrator's password there.
      connection_secret:
        description: The Secret for applications.
