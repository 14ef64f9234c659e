---
# Generated from plugins/filter/stack.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: stack_drift
  short_description: The resources that differ from the record, each with its `component`
  description:
  - The resources that differ from the record, each with its `component`.
  positional: _input, found
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    found:
      description: See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.stack_drift(found) }}"'
RETURN:
  _value:
    description: The resources that differ from the record, each with its `component`.
    type: list
    elements: dict
