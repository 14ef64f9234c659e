---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: pvcs_smaller_than
  short_description: The names of the bound PVCs that request less than `size`
  description:
  - The names of the bound PVCs that request less than `size`.
  positional: _input, size
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. The store's PersistentVolumeClaims, as the Kubernetes
        API returns them.
      type: list
      elements: dict
      required: true
    size:
      description: A Kubernetes quantity, such as 10Gi.
      type: raw
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.pvcs_smaller_than(size) }}"'
RETURN:
  _value:
    description: The names of the bound PVCs that request less than `size`.
    type: list
    elements: str
