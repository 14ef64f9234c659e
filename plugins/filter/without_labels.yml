---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: without_labels
  short_description: '`KIND NAME` for each object that lacks any of the labels'
  description:
  - '`KIND NAME` for each object that lacks any of the labels.'
  positional: _input, labels
  options:
    _input:
      description: The value that is piped in, called `existing` here. Kubernetes objects.
      type: list
      elements: dict
      required: true
    labels:
      description: The labels that each should have, with their values.
      type: dict
      required: true
EXAMPLES: 'result: "{{ existing | rolecall.ops.without_labels(labels) }}"'
RETURN:
  _value:
    description: '`KIND NAME` for each object that lacks any of the labels.'
    type: list
    elements: str
