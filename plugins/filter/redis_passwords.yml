---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_passwords
  short_description: Return the password of each user, generating the operator's own and the default user's if they
    are missing
  description:
  - Return the password of each user, generating the operator's own and the default user's if they are missing.
  - '`stored` is the data of the system Secret, and `found` maps the name of each Secret to its data.'
  positional: _input, auth, auth_secret, found
  options:
    _input:
      description: The value that is piped in, called `stored` here. `stored` is the data of the system Secret,
        and `found` maps the name of each Secret to its data.
      type: dict
      required: true
    auth:
      description: The cluster's spec.auth.
      type: dict
      required: true
    auth_secret:
      description: The name of the Secret with the default user's password.
      type: str
      required: true
    found:
      description: '`stored` is the data of the system Secret, and `found` maps the name of each Secret to its data.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ stored | rolecall.ops.redis_passwords(auth, auth_secret, found) }}"'
RETURN:
  _value:
    description: Return the password of each user, generating the operator's own and the default user's if they
      are missing.
    type: dict
