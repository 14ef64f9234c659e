---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_filled_seed
  short_description: Returns the result of the restore whose seed is filled, with the name of its `pvc`, or None
  description:
  - Returns the result of the restore whose seed is filled, with the name of its `pvc`, or None.
  - From then on the switch to the restored data goes ahead, even if the EtcdRestore is deleted.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. The store's PersistentVolumeClaims, as the Kubernetes
        API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.etcd_filled_seed }}"'
RETURN:
  _value:
    description: Returns the result of the restore whose seed is filled, with the name of its `pvc`, or None.
    type: dict
