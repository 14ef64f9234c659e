---
# Generated from plugins/filter/etcd_check.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_volume_needs
  short_description: Returns how many bytes of its volume each member that has answered needs, by pod
  description:
  - Returns how many bytes of its volume each member that has answered needs, by pod.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `observed` here. The result of the module etcd_member_info.
      type: dict
      required: true
EXAMPLES: 'result: "{{ observed | rolecall.ops.etcd_volume_needs }}"'
RETURN:
  _value:
    description: Returns how many bytes of its volume each member that has answered needs, by pod.
    type: dict
