---
# Generated from plugins/filter/redis_replication_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_members
  short_description: Add what only a Redis needs to each member
  description:
  - Add what only a Redis needs to each member.
  - That is its `ordinal`, its role `label`, the `volume_id`, the time that it was `ready_until`, the time that
    a ready pod is `ready_since`, and the `ip` of a terminating pod too.
  positional: _input, pods, pvcs, now
  options:
    _input:
      description: The value that is piped in, called `members` here. The result of `redis_members`.
      type: list
      elements: dict
      required: true
    pods:
      description: Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    pvcs:
      description: The store's PersistentVolumeClaims, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.redis_replication_members(pods, pvcs, now) }}"'
RETURN:
  _value:
    description: Add what only a Redis needs to each member.
    type: list
    elements: dict
