---
# Generated from plugins/filter/mysql_import.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_import_problems
  short_description: Returns a message if the Secret that spec.importFrom names cannot be used
  description:
  - Returns a message if the Secret that spec.importFrom names cannot be used.
  positional: _input, record, secrets
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of a MySQLCluster.
      type: dict
      required: true
    record:
      description: The cluster's record.
      type: dict
      required: true
    secrets:
      description: The decoded data of each Secret, by name.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.mysql_import_problems(record, secrets) }}"'
RETURN:
  _value:
    description: Returns a message if the Secret that spec.importFrom names cannot be used.
    type: list
    elements: str
