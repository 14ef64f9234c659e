---
# Generated from plugins/filter/redis_restore_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_loaded
  short_description: Returns the changes to the record once all keys are copied
  description:
  - Returns the changes to the record once all keys are copied. A RedisRestore can then no longer be given up.
  positional: _input, result, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    result:
      description: What the Job that copied the keys has returned.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_restore_loaded(result, now) }}"'
RETURN:
  _value:
    description: Returns the changes to the record once all keys are copied.
    type: dict
