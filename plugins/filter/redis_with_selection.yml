---
# Generated from plugins/filter/redis_replication_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_with_selection
  short_description: Add `in_service` to each member
  description:
  - Add `in_service` to each member.
  positional: _input, pod
  options:
    _input:
      description: The value that is piped in, called `members` here. The result of `redis_replication_members`.
      type: list
      elements: dict
      required: true
    pod:
      description: The pod that the clients' Service selects. May be null.
      type: str
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.redis_with_selection(pod) }}"'
RETURN:
  _value:
    description: Add `in_service` to each member.
    type: list
    elements: dict
