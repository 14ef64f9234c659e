---
# Generated from plugins/filter/redis_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_view
  short_description: Returns the facts about RedisRestores that the runbooks test, as the variable `redis_restore`
  description:
  - Returns the facts about RedisRestores that the runbooks test, as the variable `redis_restore`.
  positional: _input, cr, found, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    found:
      description: The `restores` of the namespace, and the store's `statefulsets`, `pods`, all its `pvcs`, and
        its backup and restore `jobs` with their `job_pods`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_restore_view(cr, found, now) }}"'
RETURN:
  _value:
    description: Returns the facts about RedisRestores that the runbooks test, as the variable `redis_restore`.
    type: dict
    contains:
      request:
        description: The RedisRestore to verify and begin, with its `id`, `uid`, `spec` and the name of its `job`.
          Null if there is none, or while the store is not formed or is being loaded.
        type: dict
      unrecorded:
        description: The entries that the record lacks, for restores that were rejected or have ended.
        type: dict
      stale_jobs:
        description: The Jobs that verify a backup for a restore which no longer needs them.
        type: list
        elements: str
      was_cancelled:
        description: Status shows a restore as Running that was deleted or overtaken before it began.
        type: bool
      needs_cleanup:
        description: One of the three facts above is not empty or false.
        type: bool
      failure:
        description: Why the restore in progress must be given up now. Otherwise null.
        type: str
      must_switch:
        description: The restore in progress is given up, or StatefulSets, pods or Jobs of the old PVCs are left.
        type: bool
      growing:
        description: All keys are copied, and the restore ends once the store is healthy.
        type: bool
      timers:
        description: The seconds after which these facts may change by themselves.
        type: list
        elements: float
