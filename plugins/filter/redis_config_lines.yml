---
# Generated from plugins/filter/redis_config.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_config_lines
  short_description: Return one line for each setting and each user
  description:
  - Return one line for each setting and each user. A value is always one quoted argument, as for CONFIG SET.
  positional: _input, users
  options:
    _input:
      description: The value that is piped in, called `config` here. Settings by name, as in spec.config.
      type: dict
      required: true
    users:
      description: The `name` and `rules` of each ACL user.
      type: list
      elements: dict
      default: []
EXAMPLES: 'result: "{{ config | rolecall.ops.redis_config_lines(users) }}"'
RETURN:
  _value:
    description: Return one line for each setting and each user.
    type: list
    elements: str
