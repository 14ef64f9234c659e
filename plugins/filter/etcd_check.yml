---
# Generated from plugins/filter/etcd_check.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_check
  short_description: Returns an entry for `checks` of rolecall.ops.report, which repeats etcd_summary_info
  description:
  - Returns an entry for `checks` of rolecall.ops.report, which repeats etcd_summary_info.
  - It leaves out the members that are not healthy voters. The cluster is then not Ready, and its runs poll for
    them.
  positional: _input, members, maintenance, login, volume_limits
  options:
    _input:
      description: The value that is piped in, called `observed` here. The result of the module etcd_member_info.
      type: dict
      required: true
    members:
      description: The members that the module was given.
      type: list
      elements: dict
      required: true
    maintenance:
      description: spec.maintenance.
      type: dict
      required: true
    login:
      description: The options that the etcd_* modules share.
      type: dict
      required: true
    volume_limits:
      description: '`limits` from the filter volume_plan. May be null.'
      type: dict
EXAMPLES: 'result: "{{ observed | rolecall.ops.etcd_check(members, maintenance, login, volume_limits) }}"'
RETURN:
  _value:
    description: Returns an entry for `checks` of rolecall.ops.report, which repeats etcd_summary_info.
    type: dict
