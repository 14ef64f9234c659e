---
# Generated from plugins/filter/redis_replication_spec.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_source_login
  short_description: Return the `username` and `password` for the source of an import
  description:
  - Return the `username` and `password` for the source of an import. Each is empty if there is none.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `secret` here. The decoded data of the Secret in spec.importFrom.secretName.
      type: dict
      required: true
EXAMPLES: 'result: "{{ secret | rolecall.ops.redis_source_login }}"'
RETURN:
  _value:
    description: Return the `username` and `password` for the source of an import.
    type: dict
