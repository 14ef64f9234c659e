---
# Generated from plugins/filter/pod_template.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: merge_pod
  short_description: Merges like a Kubernetes strategic merge patch, and adds no checksum
  description:
  - Merges like a Kubernetes strategic merge patch, and adds no checksum.
  positional: _input, patch
  options:
    _input:
      description: The value that is piped in, called `template` here. A pod template.
      type: dict
      required: true
    patch:
      description: 'A partial pod template. A null or `$patch: delete` removes, and `$patch: replace` replaces.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ template | rolecall.ops.merge_pod(patch) }}"'
RETURN:
  _value:
    description: The merged template.
    type: dict
