---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_user_problems
  short_description: Reject ACL rules that would change how a user logs in
  description:
  - Reject ACL rules that would change how a user logs in. The server validates all other rules.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `users` here. The cluster's spec.auth.users.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ users | rolecall.ops.redis_user_problems }}"'
RETURN:
  _value:
    description: Reject ACL rules that would change how a user logs in.
    type: list
    elements: str
