---
# Generated from plugins/filter/redis_preview.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_upcoming_steps
  short_description: Returns a sentence for each step that is left until a RedisCluster matches its spec
  description:
  - Returns a sentence for each step that is left until a RedisCluster matches its spec.
  positional: _input, spec, formed, outdated
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The `nodes` that the module redis_node_info
        returns.
      type: list
      elements: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    formed:
      description: Whether all slots have ever had an owner.
      type: bool
      required: true
    outdated:
      description: The names of the pods that need a restart.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_upcoming_steps(spec, formed, outdated) }}"'
RETURN:
  _value:
    description: Returns a sentence for each step that is left until a RedisCluster matches its spec.
    type: list
    elements: str
