---
# Generated from plugins/filter/redis_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_restore_switch
  short_description: Returns what is left to do before servers may start on the set of PVCs that the record's `replacing`
    names
  description:
  - Returns what is left to do before servers may start on the set of PVCs that the record's `replacing` names.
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
      description: As for `redis_restore_view`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_restore_switch(cr, found, now) }}"'
RETURN:
  _value:
    description: The work.
    type: dict
    contains:
      statefulsets:
        description: The StatefulSets of the other set.
      jobs:
        description: The Jobs that could still connect, and so back up partial data or load keys into the old data.
      pods:
        description: The `name` of each of their pods that is to be deleted. `force` is true if its node has not
          confirmed.
      labels:
        description: The `name` and the new `labels` of each PVC that enters or leaves use.
      pvcs:
        description: The PVCs of a restore that was given up. No client has written to them.
      is_waiting:
        description: Pods or Jobs have yet to end.
      is_done:
        description: None of that is left, and status no longer shows the servers that were stopped.
