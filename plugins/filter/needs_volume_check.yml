---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: needs_volume_check
  short_description: Whether roles/store/tasks/check_volumes.yml has anything to do for a running store
  description:
  - Whether roles/store/tasks/check_volumes.yml has anything to do for a running store. Most runs can skip it.
  positional: _input, cr, pvcs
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
EXAMPLES: 'result: "{{ record | rolecall.ops.needs_volume_check(cr, pvcs) }}"'
RETURN:
  _value:
    description: Whether roles/store/tasks/check_volumes.yml has anything to do for a running store.
    type: bool
