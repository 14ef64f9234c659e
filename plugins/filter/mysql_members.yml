---
# Generated from plugins/filter/mysql_instances.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_members
  short_description: Returns the facts that Kubernetes has about each instance
  description:
  - Returns the facts that Kubernetes has about each instance.
  positional: _input, statefulsets, cr, now
  options:
    _input:
      description: The value that is piped in, called `found` here. The cluster's `pods`, `pvcs` and `statefulsets`,
        its `k8s_nodes` or null, and the `cordons` by pod.
      type: dict
      required: true
    statefulsets:
      description: The StatefulSets that it should have.
      type: list
      elements: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.mysql_members(statefulsets, cr, now) }}"'
RETURN:
  _value:
    description: Returns the facts that Kubernetes has about each instance.
    type: list
    elements: dict
