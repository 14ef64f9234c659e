---
# Generated from plugins/filter/mysql_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_wanted_access
  short_description: Returns the names of the wanted `root` password and `certificate`, which are no secrets
  description:
  - Returns the names of the wanted `root` password and `certificate`, which are no secrets. Each may be null.
  positional: _input, root_password
  options:
    _input:
      description: The value that is piped in, called `system_secret` here. The wanted data of the system Secret.
      type: dict
      required: true
    root_password:
      description: Empty while the spec names none that can be used.
      type: str
      required: true
EXAMPLES: 'result: "{{ system_secret | rolecall.ops.mysql_wanted_access(root_password) }}"'
RETURN:
  _value:
    description: Returns the names of the wanted `root` password and `certificate`, which are no secrets.
    type: dict
