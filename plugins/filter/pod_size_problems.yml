---
# Generated from plugins/filter/pod_size.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: pod_size_problems
  short_description: Returns a list with an error message if a pod template is so large that a run would exhaust
    its memory
  description:
  - Returns a list with an error message if a pod template is so large that a run would exhaust its memory.
  positional: _input, statefulsets, replicas
  options:
    _input:
      description: The value that is piped in, called `template` here. The store's spec.podTemplate.
      type: dict
      required: true
    statefulsets:
      description: How many StatefulSets get a copy of it.
      type: int
      required: true
    replicas:
      description: How many pods each of those has.
      type: int
      required: true
EXAMPLES: 'result: "{{ template | rolecall.ops.pod_size_problems(statefulsets, replicas) }}"'
RETURN:
  _value:
    description: Returns a list with an error message if a pod template is so large that a run would exhaust its
      memory.
    type: list
    elements: str
