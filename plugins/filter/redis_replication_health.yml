---
# Generated from plugins/filter/redis_replication_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_health
  short_description: Return the input of the filter store_report
  description:
  - Return the input of the filter store_report. Of all findings, only the most urgent one is shown.
  positional: _input, redis, cr, inputs
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module redis_server_info.
      type: list
      elements: dict
      required: true
    redis:
      description: The result of the filter redis_replication_view for those servers.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    inputs:
      description: The store's `record`, the `problems` and `warnings` of the spec, the `steps` taken, the `failures`
        of healing steps, the state of the `restore_job` if this run has looked at it, the `source_state` of an
        import, `now`, and whether this is a `dry_run`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_replication_health(redis, cr, inputs) }}"'
RETURN:
  _value:
    description: Return the input of the filter store_report.
    type: dict
