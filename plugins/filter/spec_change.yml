---
# Generated from plugins/filter/store_steps.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: spec_change
  short_description: Returns a hold if the resource was edited, paused, deleted or replaced since the run began,
    or else null
  description:
  - Returns a hold if the resource was edited, paused, deleted or replaced since the run began, or else null.
  positional: _input, current
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    current:
      description: 'The result of reading the resource again: a list of one object, or of none.'
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.spec_change(current) }}"'
RETURN:
  _value:
    description: Returns a hold if the resource was edited, paused, deleted or replaced since the run began, or
      else null.
    type: dict
