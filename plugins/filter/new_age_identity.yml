---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: new_age_identity
  short_description: A new random key in the format of age-keygen
  description:
  - A new random key in the format of age-keygen. Use it only in a task with no_log.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `_` here. See the description above.
      type: raw
EXAMPLES: 'result: "{{ _ | rolecall.ops.new_age_identity }}"'
RETURN:
  _value:
    description: A new random key in the format of age-keygen.
    type: str
