---
# Generated from plugins/filter/mysql_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_connection
  short_description: Returns the key `connection` of the cluster's descriptor
  description:
  - Returns the key `connection` of the cluster's descriptor.
  positional: _input, nodes, root_password
  options:
    _input:
      description: The value that is piped in, called `system_secret` here. The wanted data of the system Secret.
      type: dict
      required: true
    nodes:
      description: The result of the module mysql_server_info.
      type: list
      elements: dict
      required: true
    root_password:
      description: As for `mysql_wanted_access`.
      type: str
      required: true
EXAMPLES: 'result: "{{ system_secret | rolecall.ops.mysql_connection(nodes, root_password) }}"'
RETURN:
  _value:
    description: Returns the key `connection` of the cluster's descriptor.
    type: dict
