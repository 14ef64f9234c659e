---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_pvcs
  short_description: Returns the PVCs whose label app.kubernetes.io/component has the value `component`
  description:
  - Returns the PVCs whose label app.kubernetes.io/component has the value `component`.
  positional: _input, component
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. The store's PersistentVolumeClaims, as the Kubernetes
        API returns them.
      type: list
      elements: dict
      required: true
    component:
      description: Returns the PVCs whose label app.kubernetes.io/component has the value `component`.
      type: str
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.etcd_pvcs(component) }}"'
RETURN:
  _value:
    description: Returns the PVCs whose label app.kubernetes.io/component has the value `component`.
    type: list
    elements: dict
