---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: held_backups
  short_description: Glob patterns for the location of every backup that a restore is reading or has yet to read
  description:
  - Glob patterns for the location of every backup that a restore is reading or has yet to read.
  positional: _input, restores
  options:
    _input:
      description: The value that is piped in, called `clusters` here. See the description above.
      type: list
      elements: dict
      required: true
    restores:
      description: See the description above.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ clusters | rolecall.ops.held_backups(restores) }}"'
RETURN:
  _value:
    description: Glob patterns for the location of every backup that a restore is reading or has yet to read.
    type: list
    elements: str
