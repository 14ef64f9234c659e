---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: volume_spec
  short_description: The spec of the resource that guards a store's backup PVC
  description:
  - The spec of the resource that guards a store's backup PVC.
  positional: _input, name, pod_fields, pvcs
  options:
    _input:
      description: The value that is piped in, called `store` here. The store's resource. If it is gone, its `spec`
        is empty or missing.
      type: dict
      required: true
    name:
      description: The name of the store.
      type: str
      required: true
    pod_fields:
      description: The fields that a Job copies from the servers' pod, besides its node affinity.
      type: list
      elements: str
      required: true
    pvcs:
      description: The backup PVC, in a list. Without the store, the guard gets its labels, which a policy may demand.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ store | rolecall.ops.volume_spec(name, pod_fields, pvcs) }}"'
RETURN:
  _value:
    description: The spec of the resource that guards a store's backup PVC.
    type: dict
