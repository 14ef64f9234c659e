---
# Generated from plugins/filter/redis_config.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_config_problems
  short_description: Return one error message for each invalid setting, naming the field and the fix
  description:
  - Return one error message for each invalid setting, naming the field and the fix.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `config` here. The cluster's spec.config.
      type: dict
      required: true
EXAMPLES: 'result: "{{ config | rolecall.ops.redis_config_problems }}"'
RETURN:
  _value:
    description: Return one error message for each invalid setting, naming the field and the fix.
    type: list
    elements: str
