---
# Generated from plugins/filter/mysql_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_health
  short_description: Return the input of the filter store_report
  description:
  - Return the input of the filter store_report. Of all findings, only the most urgent one is shown.
  positional: _input, mysql, cr, inputs
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module mysql_server_info.
      type: list
      elements: dict
      required: true
    mysql:
      description: The result of the filter mysql_view for those servers.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    inputs:
      description: The cluster's `record`, the `problems` and `warnings` of the spec, the `steps` taken, the `failures`
        of healing steps, the `kept_volumes`, the `restore` from mysql_restore_finding, `now`, any `source_problem`
        of an import, and whether this is a `dry_run`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.mysql_health(mysql, cr, inputs) }}"'
RETURN:
  _value:
    description: Return the input of the filter store_report.
    type: dict
