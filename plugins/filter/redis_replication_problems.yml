---
# Generated from plugins/filter/redis_replication_spec.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_problems
  short_description: Return one error message for each such field that is invalid, naming the field and the fix
  description:
  - Return one error message for each such field that is invalid, naming the field and the fix.
  positional: _input, secrets, databases, record
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    secrets:
      description: The decoded data of each Secret that the spec names, by name.
      type: dict
      required: true
    databases:
      description: How many databases the servers are to have.
      type: int
      required: true
    record:
      description: The store's record.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.redis_replication_problems(secrets, databases, record) }}"'
RETURN:
  _value:
    description: Return one error message for each such field that is invalid, naming the field and the fix.
    type: list
    elements: str
