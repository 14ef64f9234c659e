---
# Generated from plugins/filter/redis_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_check
  short_description: Returns whether a RedisRestore can begin, must wait, or has failed
  description:
  - Returns whether a RedisRestore can begin, must wait, or has failed.
  positional: _input, facts
  options:
    _input:
      description: The value that is piped in, called `request` here. The fact `request` of `redis_restore_view`.
      type: dict
      required: true
    facts:
      description: Whether the store `is_down`, what `backup_source` has `found`, the state of the `job` that verifies
        it, the RedisBackups of the namespace as `backups`, and as `other_source` the field of the store's spec
        that asks for other data, or null.
      type: dict
      required: true
EXAMPLES: 'result: "{{ request | rolecall.ops.redis_restore_check(facts) }}"'
RETURN:
  _value:
    description: The state.
    type: dict
    contains:
      phase:
        description: Running or Failed.
      message:
        description: What the restore is waiting for, or why it has failed.
      verified:
        description: The `source` with the path of the very backup, and its `checksum`. Null until the restore can
          begin.
      polls:
        description: No watched object shows when the wait is over.
