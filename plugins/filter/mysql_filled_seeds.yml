---
# Generated from plugins/filter/mysql_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_filled_seeds
  short_description: Returns a list with the seed of a committed restore, or []
  description:
  - Returns a list with the seed of a committed restore, or []. Its record replaces that of the other PVCs.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. All PVCs of the cluster.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.mysql_filled_seeds }}"'
RETURN:
  _value:
    description: Returns a list with the seed of a committed restore, or [].
    type: list
    elements: dict
