---
# Generated from plugins/filter/etcd_preview.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_upcoming_steps
  short_description: Returns a sentence for each step that is left until an EtcdCluster matches its spec
  description:
  - Returns a sentence for each step that is left until an EtcdCluster matches its spec.
  positional: _input, spec, versions, bootstrapped
  options:
    _input:
      description: The value that is piped in, called `members` here. The result of `etcd_members`.
      type: list
      elements: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    versions:
      description: The releases that an upgrade has yet to pass through.
      type: list
      elements: str
      required: true
    bootstrapped:
      description: Whether the cluster has ever been bootstrapped.
      type: bool
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_upcoming_steps(spec, versions, bootstrapped) }}"'
RETURN:
  _value:
    description: Returns a sentence for each step that is left until an EtcdCluster matches its spec.
    type: list
    elements: str
