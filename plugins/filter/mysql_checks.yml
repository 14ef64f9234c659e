---
# Generated from plugins/filter/mysql_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_checks
  short_description: Return the entries for `checks` of rolecall.ops.report
  description:
  - Return the entries for `checks` of rolecall.ops.report.
  - They leave out the silent servers. The cluster is then not Ready, and its runs poll for them.
  positional: _input, login, disk_limits
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module mysql_server_info.
      type: list
      elements: dict
      required: true
    login:
      description: The options that the mysql_* modules share.
      type: dict
      required: true
    disk_limits:
      description: '`limits` from the filter volume_plan.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.mysql_checks(login, disk_limits) }}"'
RETURN:
  _value:
    description: Return the entries for `checks` of rolecall.ops.report.
    type: list
    elements: dict
