---
# Generated from plugins/filter/redis_usage.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_volume_needs
  short_description: Return how many bytes of its volume each server that has answered needs, by pod
  description:
  - Return how many bytes of its volume each server that has answered needs, by pod.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The observed servers, each with `pod`, `reachable`
        and its `usage`.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_volume_needs }}"'
RETURN:
  _value:
    description: Return how many bytes of its volume each server that has answered needs, by pod.
    type: dict
