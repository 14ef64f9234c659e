---
# Generated from plugins/filter/redis_memory.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_with_maxmemory
  short_description: Add maxmemory to the `wanted_settings` of each member, unless spec.config sets it
  description:
  - Add maxmemory to the `wanted_settings` of each member, unless spec.config sets it.
  - A pod's limit may differ from its template's, because of a LimitRange, a webhook or a resize. A pod without
    the annotation started with an older default and keeps it, because lowering maxmemory might evict keys.
  positional: _input, pods, settings
  options:
    _input:
      description: The value that is piped in, called `members` here. The result of `redis_with_settings`.
      type: list
      elements: dict
      required: true
    pods:
      description: Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    settings:
      description: The result of `redis_settings`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.redis_with_maxmemory(pods, settings) }}"'
RETURN:
  _value:
    description: Add maxmemory to the `wanted_settings` of each member, unless spec.config sets it.
    type: list
    elements: dict
