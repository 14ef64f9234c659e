---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_without_expired
  short_description: Return the system Secret unchanged, except that old passwords whose overlap has ended are removed
  description:
  - Return the system Secret unchanged, except that old passwords whose overlap has ended are removed.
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
EXAMPLES: 'result: "{{ stored | rolecall.ops.redis_without_expired(now) }}"'
RETURN:
  _value:
    description: Return the system Secret unchanged, except that old passwords whose overlap has ended are removed.
    type: dict
