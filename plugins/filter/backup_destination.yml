---
# Generated from plugins/filter/backup_places.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_destination
  short_description: 'Where a backup will be written: its `source`, and the `managed_pvc` that the operator creates
    for it, or None'
  description:
  - 'Where a backup will be written: its `source`, and the `managed_pvc` that the operator creates for it, or None.'
  - '`cluster` is empty if the cluster does not exist. The result can then still be used to search for the data
    of an earlier backup object of this name.'
  positional: _input, cluster
  options:
    _input:
      description: The value that is piped in, called `backup` here. See the description above.
      type: dict
      required: true
    cluster:
      description: '`cluster` is empty if the cluster does not exist.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ backup | rolecall.ops.backup_destination(cluster) }}"'
RETURN:
  _value:
    description: 'Where a backup will be written: its `source`, and the `managed_pvc` that the operator creates
      for it, or None.'
    type: dict
