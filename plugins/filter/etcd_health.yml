---
# Generated from plugins/filter/etcd_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_health
  short_description: Returns the arguments of rolecall.ops.report
  description:
  - Returns the arguments of rolecall.ops.report. Of all findings, only the most urgent one is shown.
  - '`inputs` has the `problems` and `warnings` of the spec, the `quota`, the `retry_reason` if the step met a transient
    error, and whether certificates are `rotating`. Without a leader it has the `last_backup`. During an upgrade
    or a restore it has the `version` that members should run now, and a finding for that `operation`.'
  positional: _input, plan, cr, inputs
  options:
    _input:
      description: The value that is piped in, called `members` here. See the description above.
      type: list
      elements: dict
      required: true
    plan:
      description: See the description above.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    inputs:
      description: '`inputs` has the `problems` and `warnings` of the spec, the `quota`, the `retry_reason` if the
        step met a transient error, and whether certificates are `rotating`.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_health(plan, cr, inputs) }}"'
RETURN:
  _value:
    description: Returns the arguments of rolecall.ops.report.
    type: dict
