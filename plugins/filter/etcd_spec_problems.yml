---
# Generated from plugins/filter/etcd_versions.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_spec_problems
  short_description: Returns a message for each error in the spec that the CRD's validation cannot see
  description:
  - Returns a message for each error in the spec that the CRD's validation cannot see.
  - 'Without a recorded version, adopted PVCs must start on their own minor version: they do not tell the patch
    release, which an upgrade needs.'
  positional: _input, pvcs, version_is_known
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    version_is_known:
      description: Whether the version that the members run is recorded.
      type: bool
      default: false
EXAMPLES: 'result: "{{ spec | rolecall.ops.etcd_spec_problems(pvcs, version_is_known) }}"'
RETURN:
  _value:
    description: Returns a message for each error in the spec that the CRD's validation cannot see.
    type: list
    elements: str
