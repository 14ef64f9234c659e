---
# Generated from plugins/filter/mysql_database.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_database_is_undisputed
  short_description: Whether only this resource's mark is on its account and its database, so that no other resource
    need be read
  description:
  - Whether only this resource's mark is on its account and its database, so that no other resource need be read.
  positional: _input, cr
  options:
    _input:
      description: The value that is piped in, called `observed` here. The result of the module mysql_database_info.
      type: dict
      required: true
    cr:
      description: The MySQLDatabase.
      type: dict
      required: true
EXAMPLES: 'result: "{{ observed | rolecall.ops.mysql_database_is_undisputed(cr) }}"'
RETURN:
  _value:
    description: Whether only this resource's mark is on its account and its database, so that no other resource
      need be read.
    type: bool
