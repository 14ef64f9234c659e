---
# Generated from plugins/filter/etcd_versions.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_pvc_annotations
  short_description: Returns the PVC annotations that record what the data depends on
  description:
  - Returns the PVC annotations that record what the data depends on.
  - The CRD cannot refuse a change to those fields if the EtcdCluster is deleted and created again. These can.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.etcd_pvc_annotations }}"'
RETURN:
  _value:
    description: Returns the PVC annotations that record what the data depends on.
    type: dict
