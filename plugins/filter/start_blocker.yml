---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: start_blocker
  short_description: Why a store with no StatefulSet must not start now, as arguments for rolecall.ops.report, or
    None
  description:
  - Why a store with no StatefulSet must not start now, as arguments for rolecall.ops.report, or None.
  - 'Starting before its PVCs and its Secret have been re-created would put empty ones in their place. `facts` has:
    `volumes` (how many the spec asks for), `has_secret`, `mismatch` (from `restore_mismatch`), `may_restore` (whether
    a restore in place is possible) and `now`.'
  positional: _input, cr, pvcs, facts
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    facts:
      description: '`facts` has: `volumes` (how many the spec asks for), `has_secret`, `mismatch` (from `restore_mismatch`),
        `may_restore` (whether a restore in place is possible) and `now`.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.start_blocker(cr, pvcs, facts) }}"'
RETURN:
  _value:
    description: Why a store with no StatefulSet must not start now, as arguments for rolecall.ops.report, or None.
    type: dict
