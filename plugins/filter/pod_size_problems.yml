---
# Generated from plugins/filter/pod_size.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: pod_size_problems
  short_description: A message if `template` is too large for this many StatefulSets of `replicas` pods each, otherwise
    nothing
  description:
  - A message if `template` is too large for this many StatefulSets of `replicas` pods each, otherwise nothing.
  positional: _input, statefulsets, replicas
  options:
    _input:
      description: The value that is piped in, called `template` here. A message if `template` is too large for
        this many StatefulSets of `replicas` pods each, otherwise nothing.
      type: dict
      required: true
    statefulsets:
      description: The store's StatefulSets, as the Kubernetes API returns them.
      type: int
      required: true
    replicas:
      description: A message if `template` is too large for this many StatefulSets of `replicas` pods each, otherwise
        nothing.
      type: int
      required: true
EXAMPLES: 'result: "{{ template | rolecall.ops.pod_size_problems(statefulsets, replicas) }}"'
RETURN:
  _value:
    description: A message if `template` is too large for this many StatefulSets of `replicas` pods each, otherwise
      nothing.
    type: list
    elements: str
