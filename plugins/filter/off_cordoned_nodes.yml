---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: off_cordoned_nodes
  short_description: Returns the store with a backup.podTemplate that keeps its Jobs off those nodes, even if they
    tolerate a cordon
  description:
  - Returns the store with a backup.podTemplate that keeps its Jobs off those nodes, even if they tolerate a cordon.
  - A new PVC gets its volume on the node of its first pod, which must not be the node that is being drained.
  positional: _input, nodes
  options:
    _input:
      description: The value that is piped in, called `store` here. The store's resource.
      type: dict
      required: true
    nodes:
      description: The cordoned nodes.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ store | rolecall.ops.off_cordoned_nodes(nodes) }}"'
RETURN:
  _value:
    description: Returns the store with a backup.podTemplate that keeps its Jobs off those nodes, even if they tolerate
      a cordon.
    type: dict
