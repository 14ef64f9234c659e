---
# Generated from plugins/filter/mysql_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_restore_state
  short_description: Returns whether a restore can be committed, must wait, or has failed
  description:
  - Returns whether a restore can be committed, must wait, or has failed.
  positional: _input, facts
  options:
    _input:
      description: The value that is piped in, called `request` here. The fact `request` of `mysql_restore_view`.
      type: dict
      required: true
    facts:
      description: Whether the cluster `is_down`, what `backup_source` has `found`, the state of the `job`, the
        MySQLBackups of the namespace as `backups`, and as `other_source` the field of the cluster's spec that asks
        for other data, or null.
      type: dict
      required: true
EXAMPLES: 'result: "{{ request | rolecall.ops.mysql_restore_state(facts) }}"'
RETURN:
  _value:
    description: The state, in the form of a Job's.
    type: dict
    contains:
      phase:
        description: Succeeded once the restore can be committed, Failed, or a phase of waiting.
      message:
        description: What the restore is waiting for, or why it has failed.
      requeue_after:
        description: Present if no watched object shows when the wait is over.
      refused:
        description: Present if Kubernetes refuses the Job or its PVC.
