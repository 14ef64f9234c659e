---
# Generated from plugins/filter/mysql_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_topology
  short_description: Returns the primary and the pods that a status shows, for the filter topology_changes
  description:
  - Returns the primary and the pods that a status shows, for the filter topology_changes.
  positional: _input, spec
  options:
    _input:
      description: The value that is piped in, called `status` here. The status of a MySQLCluster.
      type: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
EXAMPLES: 'result: "{{ status | rolecall.ops.mysql_topology(spec) }}"'
RETURN:
  _value:
    description: Returns the primary and the pods that a status shows, for the filter topology_changes.
    type: dict
    contains:
      cluster:
        description: May be null.
        type: str
      title:
        description: ''
        type: str
      leaders:
        description: ''
        type: dict
      members:
        description: ''
        type: dict
      healthy:
        description: ''
        type: bool
      size:
        description: ''
        type: int
