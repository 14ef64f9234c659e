---
# Generated from plugins/filter/plan_preview.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_upcoming_steps
  short_description: The remaining steps for an EtcdCluster
  description:
  - The remaining steps for an EtcdCluster. `versions` are those that an upgrade passes through.
  positional: _input, spec, versions, bootstrapped
  options:
    _input:
      description: The value that is piped in, called `members` here. See the description above.
      type: list
      elements: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    versions:
      description: '`versions` are those that an upgrade passes through.'
      type: list
      elements: str
      required: true
    bootstrapped:
      description: See the description above.
      type: bool
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_upcoming_steps(spec, versions, bootstrapped) }}"'
RETURN:
  _value:
    description: The remaining steps for an EtcdCluster.
    type: list
    elements: str
