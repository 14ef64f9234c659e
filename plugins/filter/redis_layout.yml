---
# Generated from plugins/filter/redis_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_layout
  short_description: Return the number of pods and the volume size of each shard
  description:
  - Return the number of pods and the volume size of each shard.
  - A shard has the pods that the spec asks for, plus any others that may still hold data. PVCs count too, so retained
    data is found again even if the spec now has fewer shards or replicas. While the PVC of a shard's only pod is
    being deleted, the shard gets a temporary replica to receive the data.
  positional: _input, pvcs, spec
  options:
    _input:
      description: The value that is piped in, called `statefulsets` here. The store's StatefulSets, as the Kubernetes
        API returns them.
      type: list
      elements: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
EXAMPLES: 'result: "{{ statefulsets | rolecall.ops.redis_layout(pvcs, spec) }}"'
RETURN:
  _value:
    description: Return the number of pods and the volume size of each shard.
    type: list
    elements: dict
