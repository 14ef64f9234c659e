---
# Generated from plugins/filter/redis_settings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_settings
  short_description: Return the record of settings that is kept in the ConfigMap as settings.json
  description:
  - Return the record of settings that is kept in the ConfigMap as settings.json.
  - '`checked` is what CONFIG GET returned on a scratch server that was started with `lines`, or null if none was.
    In the record, `values` are the wanted settings in that form, and `defaults` are the default values of settings
    that were set once and have since been removed.'
  positional: _input, lines, checked
  options:
    _input:
      description: The value that is piped in, called `before` here. The previous record, or {}.
      type: dict
      required: true
    lines:
      description: The result of `redis_config_lines`.
      type: list
      elements: str
      required: true
    checked:
      description: '`checked` is what CONFIG GET returned on a scratch server that was started with `lines`, or
        null if none was.'
      type: dict
EXAMPLES: 'result: "{{ before | rolecall.ops.redis_settings(lines, checked) }}"'
RETURN:
  _value:
    description: Return the record of settings that is kept in the ConfigMap as settings.json.
    type: dict
