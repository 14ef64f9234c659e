---
# Generated from plugins/filter/backup_places.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_needs
  short_description: The objects and Secret keys that a Job needs for `source`
  description:
  - The objects and Secret keys that a Job needs for `source`. If one is missing, its pod would silently wait.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `source` here. The objects and Secret keys that a Job needs
        for `source`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ source | rolecall.ops.backup_needs }}"'
RETURN:
  _value:
    description: The objects and Secret keys that a Job needs for `source`.
    type: list
    elements: dict
