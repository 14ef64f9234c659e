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
      description: The value that is piped in, called `settings` here. etcd's flags, by name without the leading
        dashes.
      type: dict
      required: true
    version:
      description: An etcd release, such as 3.5.16.
      type: str
      required: true
EXAMPLES: 'result: "{{ settings | rolecall.ops.etcd_flags(version) }}"'
RETURN:
  _value:
    description: Returns the settings as container arguments.
    type: list
    elements: str
