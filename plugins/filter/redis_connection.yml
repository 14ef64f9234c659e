---
# Generated from plugins/filter/redis_connection.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_connection
  short_description: Return the key `connection` of a store's descriptor
  description:
  - Return the key `connection` of a store's descriptor.
  positional: _input, nodes, password
  options:
    _input:
      description: The value that is piped in, called `system_secret` here. The wanted contents of the system Secret.
      type: dict
      required: true
    nodes:
      description: The observed servers, with `ready` and `reachable`. A reachable one has `acl_revision` and `settings`.
      type: list
      elements: dict
      required: true
    password:
      description: The password of the user default. Empty without authentication.
      type: str
      required: true
EXAMPLES: 'result: "{{ system_secret | rolecall.ops.redis_connection(nodes, password) }}"'
RETURN:
  _value:
    description: Return the key `connection` of a store's descriptor.
    type: dict
