---
# Generated from plugins/filter/mysql_import.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_importing
  short_description: Returns what the record's `importing` should be
  description:
  - Returns what the record's `importing` should be. Only a cluster that has never had data begins an import.
  positional: _input, record
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of a MySQLCluster.
      type: dict
      required: true
    record:
      description: The cluster's record.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.mysql_importing(record) }}"'
RETURN:
  _value:
    description: Returns what the record's `importing` should be. May be null.
    type: dict
