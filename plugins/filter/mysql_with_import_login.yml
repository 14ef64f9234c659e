---
# Generated from plugins/filter/mysql_import.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_with_import_login
  short_description: Adds the source's login to the system Secret during an import
  description:
  - Adds the source's login to the system Secret during an import. The cut-over needs it after the field is gone.
  positional: _input, spec, record, secrets
  options:
    _input:
      description: The value that is piped in, called `system_secret` here. The wanted data of the system Secret.
      type: dict
      required: true
    spec:
      description: The spec of a MySQLCluster.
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
EXAMPLES: 'result: "{{ system_secret | rolecall.ops.mysql_with_import_login(spec, record, secrets) }}"'
RETURN:
  _value:
    description: Adds the source's login to the system Secret during an import.
    type: dict
