---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: with_component
  short_description: The objects whose label app.kubernetes.io/component has this value
  description:
  - The objects whose label app.kubernetes.io/component has this value.
  positional: _input, component
  options:
    _input:
      description: The value that is piped in, called `objects` here. Kubernetes objects.
      type: list
      elements: dict
      required: true
    component:
      description: Such as `server`.
      type: str
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.with_component(component) }}"'
RETURN:
  _value:
    description: The objects whose label app.kubernetes.io/component has this value.
    type: list
    elements: dict
