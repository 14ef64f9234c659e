---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: has_backup_pvc
  short_description: Whether a store has a backup PVC of ours, or the temporary PVC of its move
  description:
  - Whether a store has a backup PVC of ours, or the temporary PVC of its move.
  positional: _input, name
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. Those of the PVCs NAME and NAME-move that exist.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the backup PVC.
      type: str
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.has_backup_pvc(name) }}"'
RETURN:
  _value:
    description: Whether a store has a backup PVC of ours, or the temporary PVC of its move.
    type: bool
