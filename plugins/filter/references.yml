---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: references
  short_description: The apiVersion, kind and name of each object, which is all that a deletion needs
  description:
  - The apiVersion, kind and name of each object, which is all that a deletion needs.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `objects` here. Kubernetes objects.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.references }}"'
RETURN:
  _value:
    description: The apiVersion, kind and name of each object, which is all that a deletion needs.
    type: list
    elements: dict
