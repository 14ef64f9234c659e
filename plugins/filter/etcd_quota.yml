---
# Generated from plugins/filter/etcd_versions.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_quota
  short_description: Returns the backend quota in bytes
  description:
  - Returns the backend quota in bytes.
  - The default is a quarter of the volume, because the WAL and the copy made by defragmentation need the rest.
  positional: _input, volume
  options:
    _input:
      description: The value that is piped in, called `maintenance` here. The cluster's spec.maintenance.
      type: dict
      required: true
    volume:
      description: The size of the smallest volume, as a Kubernetes quantity.
      type: raw
      required: true
EXAMPLES: 'result: "{{ maintenance | rolecall.ops.etcd_quota(volume) }}"'
RETURN:
  _value:
    description: Returns the backend quota in bytes.
    type: int
