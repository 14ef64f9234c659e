---
# Generated from plugins/filter/redis_restore_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_undone
  short_description: Returns the changes to the record with which the store is back on its old data, and the restore
    has failed
  description:
  - Returns the changes to the record with which the store is back on its old data, and the restore has failed.
  positional: _input, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_restore_undone(now) }}"'
RETURN:
  _value:
    description: Returns the changes to the record with which the store is back on its old data, and the restore
      has failed.
    type: dict
