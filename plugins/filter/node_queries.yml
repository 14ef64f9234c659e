---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: node_queries
  short_description: Terms for the lookup rolecall.ops.objects that find the node of each node-local volume
  description:
  - Terms for the lookup rolecall.ops.objects that find the node of each node-local volume.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `volumes` here. PersistentVolumes.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ volumes | rolecall.ops.node_queries }}"'
RETURN:
  _value:
    description: Terms for the lookup rolecall.ops.objects that find the node of each node-local volume.
    type: list
    elements: dict
