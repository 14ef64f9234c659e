---
# Generated from plugins/filter/redis_usage.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_usage_checks
  short_description: Return a check for rolecall.ops.report that repeats redis_usage_info, in a list
  description:
  - Return a check for rolecall.ops.report that repeats redis_usage_info, in a list. Empty if nothing is watched.
  positional: _input, login, disk_limits, memory_ranges
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The observed servers, each with `pod`, `ip`,
        `reachable` and `busy`.
      type: list
      elements: dict
      required: true
    login:
      description: The options that the redis_* modules share.
      type: dict
      required: true
    disk_limits:
      description: '`limits` from the filter volume_plan.'
      type: dict
      required: true
    memory_ranges:
      description: For each pod, the range of memory use in which autoscaling has nothing to decide. May be null.
      type: dict
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_usage_checks(login, disk_limits, memory_ranges) }}"'
RETURN:
  _value:
    description: Return a check for rolecall.ops.report that repeats redis_usage_info, in a list.
    type: list
    elements: dict
