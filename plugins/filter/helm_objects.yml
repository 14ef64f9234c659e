---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_objects
  short_description: Returns the objects in a release's rendered manifest
  description:
  - Returns the objects in a release's rendered manifest.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `manifest` here. YAML text, as `helm get manifest` prints
        it.
      type: str
      required: true
EXAMPLES: 'result: "{{ manifest | rolecall.ops.helm_objects }}"'
RETURN:
  _value:
    description: Returns the objects in a release's rendered manifest.
    type: list
    elements: dict
