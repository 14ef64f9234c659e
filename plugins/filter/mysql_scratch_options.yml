---
# Generated from plugins/filter/mysql_scratch.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_scratch_options
  short_description: 'Returns the options of mysqld for a scratch server: the settings that it must share, and its
    buffer pool'
  description:
  - 'Returns the options of mysqld for a scratch server: the settings that it must share, and its buffer pool.'
  positional: _input, defaults
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of a MySQLCluster.
      type: dict
      required: true
    defaults:
      description: The settings that apply unless the spec has others.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.mysql_scratch_options(defaults) }}"'
RETURN:
  _value:
    description: 'Returns the options of mysqld for a scratch server: the settings that it must share, and its buffer
      pool.'
    type: list
    elements: str
