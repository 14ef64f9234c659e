---
# Generated from plugins/filter/mysql_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_restore_view
  short_description: Returns the facts about restores that the runbook tests, as the variable `mysql_restore`
  description:
  - Returns the facts about restores that the runbook tests, as the variable `mysql_restore`.
  positional: _input, cr, found, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    cr:
      description: The cluster, with the size that its volumes have grown to.
      type: dict
      required: true
    found:
      description: The MySQLRestores of the namespace as `restores`, and the cluster's `statefulsets` and all its
        `pvcs`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.mysql_restore_view(cr, found, now) }}"'
RETURN:
  _value:
    description: Returns the facts about restores that the runbook tests, as the variable `mysql_restore`.
    type: dict
    contains:
      request:
        description: The MySQLRestore to carry out, or spec.restoreFrom of a new cluster, with its `id`, `spec`,
          the name of its `job`, and whether it is `in_place`. Null if there is none.
        type: dict
      awaited:
        description: There is a request and no instance, so no server may start before the data is restored.
        type: bool
      seed:
        description: The `name` and `uid` of the PVC that the request is loaded onto. May be null.
        type: dict
      stale_seeds:
        description: The `pvc` and `job` of each seed that no request needs.
        type: list
        elements: dict
      unrecorded:
        description: The entries that the record lacks, for restores that were rejected or have ended.
        type: dict
      was_cancelled:
        description: Status still shows a restore that was deleted, overtaken or removed from the spec.
        type: bool
      needs_cleanup:
        description: One of the three facts above is not empty or false.
        type: bool
      growing:
        description: The restored data is in place, and the restore ends once the cluster is healthy.
        type: bool
