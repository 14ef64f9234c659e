---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: has_accepted_volumes
  short_description: Whether the deletion policy covers these PVCs
  description:
  - Whether the deletion policy covers these PVCs.
  - It does not if an earlier resource left them and this one never ran on them as the data of spec.restoreFrom.
    `backups` has the backup object that restoreFrom names. That object may have been deleted or replaced since,
    so a match with it is not enough.
  positional: _input, pvcs, backups
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    backups:
      description: '`backups` has the backup object that restoreFrom names.'
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.has_accepted_volumes(pvcs, backups) }}"'
RETURN:
  _value:
    description: Whether the deletion policy covers these PVCs.
    type: bool
