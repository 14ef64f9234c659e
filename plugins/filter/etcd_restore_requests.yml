---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_restore_requests
  short_description: Chooses among the EtcdRestores of a cluster
  description:
  - Chooses among the EtcdRestores of a cluster.
  - Returns the one to carry out as `wanted`, or null, and the record's `restores` with the outcome of all others.
  positional: _input, cr, restores
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    restores:
      description: Returns the one to carry out as `wanted`, or null, and the record's `restores` with the outcome
        of all others.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.etcd_restore_requests(cr, restores) }}"'
RETURN:
  _value:
    description: Chooses among the EtcdRestores of a cluster.
    type: dict
