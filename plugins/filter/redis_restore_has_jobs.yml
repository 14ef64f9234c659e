---
# Generated from plugins/filter/redis_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_has_jobs
  short_description: Whether a restore may have a Job
  description:
  - Whether a restore may have a Job. Otherwise the run reads no Job, so that backups trigger no runs.
  positional: _input, cr, restores
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    restores:
      description: The RedisRestores of the namespace.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_restore_has_jobs(cr, restores) }}"'
RETURN:
  _value:
    description: Whether a restore may have a Job.
    type: bool
