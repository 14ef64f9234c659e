---
# Generated from plugins/filter/redis_replication_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_layout
  short_description: Return the number of `pods` and the volume `size` of the StatefulSet, as the only entry of
    a list
  description:
  - Return the number of `pods` and the volume `size` of the StatefulSet, as the only entry of a list.
  - It has the pods that the spec asks for, plus any others that may still hold data. While every PVC is being deleted,
    it gets a temporary replica to receive the data.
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
EXAMPLES: 'result: "{{ statefulsets | rolecall.ops.redis_replication_layout(pvcs, spec) }}"'
RETURN:
  _value:
    description: Return the number of `pods` and the volume `size` of the StatefulSet, as the only entry of a list.
    type: list
    elements: dict
