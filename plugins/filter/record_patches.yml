---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: record_patches
  short_description: Patches that write the record to each PVC that lacks it, then to the resource
  description:
  - Patches that write the record to each PVC that lacks it, then to the resource. Another store's PVC is skipped.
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
EXAMPLES: 'result: "{{ record | rolecall.ops.record_patches(cr, pvcs) }}"'
RETURN:
  _value:
    description: Patches that write the record to each PVC that lacks it, then to the resource.
    type: list
    elements: dict
