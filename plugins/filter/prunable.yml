---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prunable
  short_description: References to the objects that we applied earlier and that are no longer among the manifests
  description:
  - References to the objects that we applied earlier and that are no longer among the manifests.
  positional: _input, manifests
  options:
    _input:
      description: The value that is piped in, called `existing` here. The objects that exist, as the Kubernetes
        API returns them.
      type: list
      elements: dict
      required: true
    manifests:
      description: The objects that should exist.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ existing | rolecall.ops.prunable(manifests) }}"'
RETURN:
  _value:
    description: References to the objects that we applied earlier and that are no longer among the manifests.
    type: list
    elements: dict
