---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_move_phase
  short_description: 'How far the move of a backup PVC has come: "" if there is none, `copying` or `copied`'
  description:
  - 'How far the move of a backup PVC has come: "" if there is none, `copying` or `copied`.'
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. A list with the PVC NAME-move, or [] if it does
        not exist.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.backup_move_phase }}"'
RETURN:
  _value:
    description: 'How far the move of a backup PVC has come: "" if there is none, `copying` or `copied`.'
    type: str
