---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: restore_mismatch
  short_description: A message if the volumes did not come from spec.restoreFrom
  description:
  - A message if the volumes did not come from spec.restoreFrom. `backups` has the backup object that it names.
  positional: _input, cr, pvcs, backups
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    backups:
      description: '`backups` has the backup object that it names.'
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.restore_mismatch(cr, pvcs, backups) }}"'
RETURN:
  _value:
    description: A message if the volumes did not come from spec.restoreFrom. May be null.
    type: str
