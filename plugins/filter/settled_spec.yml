---
# Generated from plugins/filter/hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: settled_spec
  short_description: The spec fields that trigger hooks, to be stored as `settled` in the store's record
  description:
  - The spec fields that trigger hooks, to be stored as `settled` in the store's record.
  positional: _input, steps
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    steps:
      description: For each operation, such as scale, the spec fields whose change starts it.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.settled_spec(steps) }}"'
RETURN:
  _value:
    description: The spec fields that trigger hooks, to be stored as `settled` in the store's record.
    type: dict
