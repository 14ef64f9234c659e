---
# Generated from plugins/filter/redis_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_health
  short_description: Return the arguments of rolecall.ops.report
  description:
  - Return the arguments of rolecall.ops.report. The Ready condition shows only the most urgent finding.
  - '`cr` and `now` are used only in messages, to name the namespace and the latest backup.'
  positional: _input, formed, plan, moves, spec_errors, warnings, cr, now
  options:
    _input:
      description: The value that is piped in, called `nodes` here. See the description above.
      type: list
      elements: dict
      required: true
    formed:
      description: See the description above.
      type: bool
      required: true
    plan:
      description: See the description above.
      type: dict
      required: true
    moves:
      description: See the description above.
      type: dict
      required: true
    spec_errors:
      description: See the description above.
      type: list
      elements: str
      default: []
    warnings:
      description: See the description above.
      type: list
      elements: str
      default: []
    cr:
      description: The whole custom resource, with its metadata, spec and status. `cr` and `now` are used only in
        messages, to name the namespace and the latest backup. May be null.
      type: dict
    now:
      description: The current time, in seconds since the Unix epoch. `cr` and `now` are used only in messages,
        to name the namespace and the latest backup.
      type: float
      default: 0
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_health(formed, plan, moves, spec_errors, warnings, cr, now) }}"'
RETURN:
  _value:
    description: Return the arguments of rolecall.ops.report.
    type: dict
