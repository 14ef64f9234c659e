---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_certificate_changes
  short_description: Return input for the redis_config module that updates only the TLS files, on each reachable
    node
  description:
  - Return input for the redis_config module that updates only the TLS files, on each reachable node.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The `nodes` that the module redis_node_info
        returns.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_certificate_changes }}"'
RETURN:
  _value:
    description: Return input for the redis_config module that updates only the TLS files, on each reachable node.
    type: list
    elements: dict
