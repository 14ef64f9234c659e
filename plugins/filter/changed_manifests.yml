---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: changed_manifests
  short_description: Adds a checksum annotation to each manifest, and returns only those that need to be applied
  description:
  - Adds a checksum annotation to each manifest, and returns only those that need to be applied.
  - An apply is skipped if the object has the same checksum, still has every field, and nobody else has set a field
    outside its metadata. An object without CREATED_FOR is always applied, which adds that annotation and restores
    a lost owner reference.
  positional: _input, existing
  options:
    _input:
      description: The value that is piped in, called `manifests` here. The objects that should exist.
      type: list
      elements: dict
      required: true
    existing:
      description: The objects that exist, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ manifests | rolecall.ops.changed_manifests(existing) }}"'
RETURN:
  _value:
    description: Adds a checksum annotation to each manifest, and returns only those that need to be applied.
    type: list
    elements: dict
