---
# Generated from plugins/filter/restore_requests.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: restore_requests
  short_description: Chooses among the restore objects of a store
  description:
  - Chooses among the restore objects of a store.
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
      description: The restore objects of the namespace, such as its EtcdRestores.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.restore_requests(cr, restores) }}"'
RETURN:
  _value:
    description: Chooses among the restore objects of a store.
    type: dict
