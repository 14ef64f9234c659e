---
# Generated from plugins/filter/mysql_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_secret_problems
  short_description: Returns a message for each Secret that the spec names and that cannot be used
  description:
  - Returns a message for each Secret that the spec names and that cannot be used.
  positional: _input, secrets, auth_secret
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    secrets:
      description: The decoded data of each Secret, by name.
      type: dict
      required: true
    auth_secret:
      description: The name of the Secret with root's password.
      type: str
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.mysql_secret_problems(secrets, auth_secret) }}"'
RETURN:
  _value:
    description: Returns a message for each Secret that the spec names and that cannot be used.
    type: list
    elements: str
