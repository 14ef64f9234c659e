---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_guards
  short_description: Compares the guards of a backup PVC, and their budget, with their manifests
  description:
  - Compares the guards of a backup PVC, and their budget, with their manifests.
  - A guard with other settings has another name. The old one stays until that runs, so that no drain passes meanwhile.
  positional: _input, manifests
  options:
    _input:
      description: The value that is piped in, called `objects` here. The StatefulSets and PodDisruptionBudgets
        that have the labels of the PVC.
      type: list
      elements: dict
      required: true
    manifests:
      description: The guards that should exist, and their budget.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.backup_guards(manifests) }}"'
RETURN:
  _value:
    description: The facts.
    type: dict
    contains:
      apply:
        description: The manifests that must be applied.
      delete:
        description: References to the objects that are no longer needed.
      not_running:
        description: 'The wanted guards whose pod is not ready. Each has its `name`, the `id` of its node, its `workload`
          or null, and `is_replacement`: whether an older guard still runs on that node.'
      copies:
        description: The names of the copies of which something may be left.
