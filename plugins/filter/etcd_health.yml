---
# Generated from plugins/filter/etcd_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_health
  short_description: Returns the input of the filter store_report
  description:
  - Returns the input of the filter store_report. Of all findings, only the most urgent one is shown.
  - '`etcd` is from etcd_view. `inputs` has the `problems` and `warnings` of the spec, the `quota`, the `steps`
    taken, the `workloads` from etcd_workloads, the `upgrade` from etcd_upgrade, and whether certificates are `rotating`.
    It has the `restore` from etcd_restore, and the state of that restore''s Job as `seed`, or null. Without a leader
    it has the `last_backup`, and in a dry run the steps that are `ahead`.'
  positional: _input, etcd, cr, inputs
  options:
    _input:
      description: The value that is piped in, called `members` here. The result of `etcd_members`.
      type: list
      elements: dict
      required: true
    etcd:
      description: '`etcd` is from etcd_view.'
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    inputs:
      description: '`inputs` has the `problems` and `warnings` of the spec, the `quota`, the `steps` taken, the
        `workloads` from etcd_workloads, the `upgrade` from etcd_upgrade, and whether certificates are `rotating`.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_health(etcd, cr, inputs) }}"'
RETURN:
  _value:
    description: Returns the input of the filter store_report.
    type: dict
