---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_guards
  short_description: Sorts the StatefulSets and PodDisruptionBudgets that have the labels of a backup PVC
  description:
  - Sorts the StatefulSets and PodDisruptionBudgets that have the labels of a backup PVC.
  positional: _input, cr
  options:
    _input:
      description: The value that is piped in, called `objects` here. Those objects.
      type: list
      elements: dict
      required: true
    cr:
      description: The resource of this run, which is a store or a backup.
      type: dict
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.backup_guards(cr) }}"'
RETURN:
  _value:
    description: The facts.
    type: dict
    contains:
      objects:
        description: The guards of `cr`, and their budget.
      not_running:
        description: Those guards whose pod is not ready.
      copies:
        description: The names of its copies of which something may be left.
      abandoned:
        description: The `objects` and `copies` that another resource has created and that have no owner, as after
          `kubectl delete --cascade=orphan`. Null if there are none.
      other_owner:
        description: Another resource that owns some of them, such as `EtcdCluster shop`, or null.
