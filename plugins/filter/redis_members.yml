---
# Generated from plugins/filter/redis_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_members
  short_description: Return one member for each pod that the StatefulSets should have, and for each leftover pod
    (marked `gone`)
  description:
  - Return one member for each pod that the StatefulSets should have, and for each leftover pod (marked `gone`).
  - '`found` has the lists `pods`, `pvcs` and `k8s_nodes`. The last is null if the Nodes were not read. It may have
    the `statefulsets` as they exist, and the `cordons` by pod. A member''s `ip` is set only while its server is
    running.'
  positional: _input, statefulsets, cr, now, shape
  options:
    _input:
      description: The value that is piped in, called `found` here. `found` has the lists `pods`, `pvcs` and `k8s_nodes`.
      type: dict
      required: true
    statefulsets:
      description: The store's StatefulSets, as the Kubernetes API returns them. It may have the `statefulsets`
        as they exist, and the `cordons` by pod.
      type: list
      elements: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
    shape:
      description: How many shards the spec asks for, and how many pods each has. By default, those of a RedisCluster.
      type: list
      elements: int
      default: []
EXAMPLES: 'result: "{{ found | rolecall.ops.redis_members(statefulsets, cr, now, shape) }}"'
RETURN:
  _value:
    description: Return one member for each pod that the StatefulSets should have, and for each leftover pod (marked
      `gone`).
    type: list
    elements: dict
