---
# Generated from plugins/filter/mysql_settings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_settings
  short_description: Returns the settings that a spec asks for
  description:
  - Returns the settings that a spec asks for.
  positional: _input, defaults, record
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of a MySQLCluster.
      type: dict
      required: true
    defaults:
      description: The settings that apply unless spec.config names them.
      type: dict
      required: true
    record:
      description: The cluster's record.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.mysql_settings(defaults, record) }}"'
RETURN:
  _value:
    description: The settings, and what is wrong with them.
    type: dict
    contains:
      wanted:
        description: The value of each setting, by its usual name.
      lines:
        description: The same, as lines of my.cnf.
      revision:
        description: Their checksum.
      release:
        description: The version and the image that they are for, as JSON.
      problems:
        description: A message for each key of spec.config that is refused.
