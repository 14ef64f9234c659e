---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_objects
  short_description: The objects in a release's rendered manifest
  description:
  - The objects in a release's rendered manifest.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `manifest` here. See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ manifest | rolecall.ops.helm_objects }}"'
RETURN:
  _value:
    description: The objects in a release's rendered manifest.
    type: list
    elements: dict
