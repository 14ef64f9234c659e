---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: metadata_only
  short_description: The objects without their data
  description:
  - The objects without their data. Use it for Secrets when only their names and annotations matter.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `objects` here. Kubernetes objects.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.metadata_only }}"'
RETURN:
  _value:
    description: The `kind` and `metadata` of each.
    type: list
    elements: dict
