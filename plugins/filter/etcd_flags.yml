---
# Generated from plugins/filter/etcd_versions.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_flags
  short_description: Returns the settings as container arguments
  description:
  - Returns the settings as container arguments. `$` is escaped, because Kubernetes would expand $(NAME).
  positional: _input, version
  options:
    _input:
      description: The value that is piped in, called `settings` here. See the description above.
      type: dict
      required: true
    version:
      description: See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ settings | rolecall.ops.etcd_flags(version) }}"'
RETURN:
  _value:
    description: Returns the settings as container arguments.
    type: list
    elements: str
