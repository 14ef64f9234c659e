---
# Generated from plugins/module_utils/kube/pods.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: node_names
  short_description: The names of the nodes that the store's pods and PVCs are on
  description:
  - The names of the nodes that the store's pods and PVCs are on. Listing all nodes can be too much for a run.
  positional: _input, pvcs
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.node_names(pvcs) }}"'
RETURN:
  _value:
    description: The names of the nodes that the store's pods and PVCs are on.
    type: list
    elements: str
