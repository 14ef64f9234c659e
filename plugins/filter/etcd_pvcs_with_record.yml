---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_pvcs_with_record
  short_description: 'Returns the PVCs that carry the store''s record: the seed once it is filled, otherwise the
    members'' PVCs'
  description:
  - 'Returns the PVCs that carry the store''s record: the seed once it is filled, otherwise the members'' PVCs.'
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. The store's PersistentVolumeClaims, as the Kubernetes
        API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.etcd_pvcs_with_record }}"'
RETURN:
  _value:
    description: 'Returns the PVCs that carry the store''s record: the seed once it is filled, otherwise the members''
      PVCs.'
    type: list
    elements: dict
