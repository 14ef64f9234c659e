---
# Generated from plugins/filter/mysql_database.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_database_health
  short_description: Returns `ready`, `stalled`, `reason`, `message`, `status` and `requeue_after` for rolecall.ops.report
  description:
  - Returns `ready`, `stalled`, `reason`, `message`, `status` and `requeue_after` for rolecall.ops.report.
  positional: _input, cr, run, now
  options:
    _input:
      description: The value that is piped in, called `view` here. The view, or null if the primary could not be
        asked.
      type: dict
      required: true
    cr:
      description: The MySQLDatabase.
      type: dict
      required: true
    run:
      description: '`connection_is_taken`, `password_problem`, `has_cluster`, and the `obstacle` to a change.'
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ view | rolecall.ops.mysql_database_health(cr, run, now) }}"'
RETURN:
  _value:
    description: Returns `ready`, `stalled`, `reason`, `message`, `status` and `requeue_after` for rolecall.ops.report.
    type: dict
