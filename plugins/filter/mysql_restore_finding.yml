---
# Generated from plugins/filter/mysql_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_restore_finding
  short_description: Returns what the cluster's Ready condition says about a restore, or null if none is in progress
  description:
  - Returns what the cluster's Ready condition says about a restore, or null if none is in progress.
  positional: _input, state
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    state:
      description: The result of `mysql_restore_state`, if this run has worked on a restore. May be null.
      type: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.mysql_restore_finding(state) }}"'
RETURN:
  _value:
    description: The `reason`, `message`, `stalled` and `requeue_after`, and whether the restored data `is_in_place`.
      May be null.
    type: dict
