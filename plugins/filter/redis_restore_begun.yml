---
# Generated from plugins/filter/redis_restore_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_begun
  short_description: Returns the changes to the record with which the store leaves its data for a backup's
  description:
  - Returns the changes to the record with which the store leaves its data for a backup's.
  - The new data starts a backup lineage of its own, so that its backups never cause the old data's to be pruned.
  positional: _input, request, verified, volumes, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    request:
      description: The fact `request` of `redis_restore_view`.
      type: dict
      required: true
    verified:
      description: From `redis_restore_check`.
      type: dict
      required: true
    volumes:
      description: The `name` of the set of PVCs in use, and `all` the store's PVCs.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_restore_begun(request, verified, volumes, now) }}"'
RETURN:
  _value:
    description: Returns the changes to the record with which the store leaves its data for a backup's.
    type: dict
