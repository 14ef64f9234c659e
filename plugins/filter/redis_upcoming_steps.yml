---
# Generated from plugins/filter/plan_preview.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_upcoming_steps
  short_description: The remaining steps for a RedisCluster
  description:
  - The remaining steps for a RedisCluster. `outdated` are the pods that need a restart.
  positional: _input, spec, formed, outdated
  options:
    _input:
      description: The value that is piped in, called `nodes` here. See the description above.
      type: list
      elements: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    formed:
      description: See the description above.
      type: bool
      required: true
    outdated:
      description: '`outdated` are the pods that need a restart.'
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_upcoming_steps(spec, formed, outdated) }}"'
RETURN:
  _value:
    description: The remaining steps for a RedisCluster.
    type: list
    elements: str
