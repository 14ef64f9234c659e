---
# Generated from plugins/filter/redis_topology.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_failovers
  short_description: Returns the pods that a failover goes `from` and `to`, for each replica that is to be promoted
  description:
  - Returns the pods that a failover goes `from` and `to`, for each replica that is to be promoted.
  positional: _input, masters
  options:
    _input:
      description: The value that is piped in, called `replicas` here. The replicas, each with its `pod`.
      type: list
      elements: dict
      required: true
    masters:
      description: The fact `shard_masters` of redis_view.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ replicas | rolecall.ops.redis_failovers(masters) }}"'
RETURN:
  _value:
    description: Returns the pods that a failover goes `from` and `to`, for each replica that is to be promoted.
    type: list
    elements: dict
