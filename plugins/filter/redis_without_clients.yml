---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_without_clients
  short_description: Return the ACL users
  description:
  - Return the ACL users. During a restore in place, only the operator's own users may run any command.
  - Closing the Services is not enough then, because the store's clients already know the names and addresses of
    pods.
  positional: _input, is_restoring
  options:
    _input:
      description: The value that is piped in, called `users` here. The `name` and `rules` of each ACL user.
      type: list
      elements: dict
      required: true
    is_restoring:
      description: Whether a RedisRestore is loading the store.
      type: bool
      required: true
EXAMPLES: 'result: "{{ users | rolecall.ops.redis_without_clients(is_restoring) }}"'
RETURN:
  _value:
    description: Return the ACL users.
    type: list
    elements: dict
