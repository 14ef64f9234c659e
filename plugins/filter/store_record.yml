---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: store_record
  short_description: 'Returns the store''s record: its lasting state, from the annotation on its PVCs or else on
    the resource'
  description:
  - 'Returns the store''s record: its lasting state, from the annotation on its PVCs or else on the resource.'
  positional: _input, pvcs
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
EXAMPLES: 'result: "{{ cr | rolecall.ops.store_record(pvcs) }}"'
RETURN:
  _value:
    description: 'Returns the store''s record: its lasting state, from the annotation on its PVCs or else on the
      resource.'
    type: dict
