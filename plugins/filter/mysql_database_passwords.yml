---
# Generated from plugins/filter/mysql_database.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_database_passwords
  short_description: Returns the passwords of a MySQLDatabase
  description:
  - Returns the passwords of a MySQLDatabase. One that is missing is empty.
  positional: _input, cr
  options:
    _input:
      description: The value that is piped in, called `secrets` here. Those of the password's Secret and NAME-connection
        that exist.
      type: list
      elements: dict
      required: true
    cr:
      description: The MySQLDatabase.
      type: dict
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.mysql_database_passwords(cr) }}"'
RETURN:
  _value:
    description: The passwords.
    type: dict
    contains:
      wanted:
        description: The one in the password's Secret. If that cannot be used, it is the published one.
      published:
        description: The one in NAME-connection, if that Secret is for this user and database.
      problem:
        description: Why the password's Secret cannot be used, or empty.
      must_generate:
        description: Whether that Secret is ours to create.
