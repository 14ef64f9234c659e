---
# Generated from plugins/module_utils/kube/pods.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: selected_pod
  short_description: The pod that a Service selects by its name, or None
  description:
  - The pod that a Service selects by its name, or None.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `service` here. A Service, or None.
      type: dict
      required: true
EXAMPLES: 'result: "{{ service | rolecall.ops.selected_pod }}"'
RETURN:
  _value:
    description: The pod that a Service selects by its name, or None.
    type: str
