---
# Generated from plugins/filter/store_steps.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: view_allows
  short_description: Whether the step may act on the last observation
  description:
  - Whether the step may act on the last observation.
  positional: _input, view_used
  options:
    _input:
      description: The value that is piped in, called `step` here. The variable store_step.
      type: dict
      required: true
    view_used:
      description: The fact store_view_used. May be null.
      type: str
      required: true
EXAMPLES: 'result: "{{ step | rolecall.ops.view_allows(view_used) }}"'
RETURN:
  _value:
    description: Whether the step may act on the last observation.
    type: bool
