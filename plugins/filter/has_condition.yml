---
# Generated from plugins/filter/store_volumes.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: has_condition
  short_description: Whether the resource's status has a condition of this type, be it true or false
  description:
  - Whether the resource's status has a condition of this type, be it true or false.
  positional: _input, name
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    name:
      description: See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.has_condition(name) }}"'
RETURN:
  _value:
    description: Whether the resource's status has a condition of this type, be it true or false.
    type: bool
