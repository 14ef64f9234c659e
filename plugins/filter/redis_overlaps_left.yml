---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_overlaps_left
  short_description: Seconds until each old password stops working
  description:
  - Seconds until each old password stops working.
  positional: _input, now
  options:
    _input:
      description: The value that is piped in, called `stored` here. The decoded data of the store's system Secret.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ stored | rolecall.ops.redis_overlaps_left(now) }}"'
RETURN:
  _value:
    description: Seconds until each old password stops working.
    type: list
    elements: float
