---
# Generated from plugins/filter/redis_volumes.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_volumes
  short_description: Returns the store's record, and the set of PVCs that its pods are to use
  description:
  - Returns the store's record, and the set of PVCs that its pods are to use.
  positional: _input, pvcs, statefulsets
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    pvcs:
      description: All the store's PVCs, also those that a restore has replaced.
      type: list
      elements: dict
      required: true
    statefulsets:
      description: The store's StatefulSets, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.redis_volumes(pvcs, statefulsets) }}"'
RETURN:
  _value:
    description: The record and the set.
    type: dict
    contains:
      record:
        description: The store's record.
      name:
        description: The name of the volumeClaimTemplate, which starts the name of each PVC.
      pvcs:
        description: The PVCs of that set.
      outgoing:
        description: The other PVCs that carry the record, because a restore may still return to them.
