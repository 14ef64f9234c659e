---
# Generated from plugins/filter/etcd_versions.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_known_issues
  short_description: Returns a warning for each known defect of the etcd release `version`, such as 3.5.2
  description:
  - Returns a warning for each known defect of the etcd release `version`, such as 3.5.2.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `version` here. Returns a warning for each known defect of
        the etcd release `version`, such as 3.5.2.
      type: str
      required: true
EXAMPLES: 'result: "{{ version | rolecall.ops.etcd_known_issues }}"'
RETURN:
  _value:
    description: Returns a warning for each known defect of the etcd release `version`, such as 3.5.2.
    type: list
    elements: str
