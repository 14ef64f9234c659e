---
# Generated from plugins/filter/stack.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: stack_drift
  short_description: Returns the resources of a Stack that differ from its record, and so must be applied
  description:
  - Returns the resources of a Stack that differ from its record, and so must be applied.
  positional: _input, found
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    found:
      description: For each component's name, a list with its live resource, or [] if that is missing.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.stack_drift(found) }}"'
RETURN:
  _value:
    description: The `component` and the `manifest` of each.
    type: list
    elements: dict
