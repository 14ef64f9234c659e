---
# Generated from plugins/filter/event_hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: step_hooks
  short_description: Returns the before hooks that a step names and that have a file
  description:
  - Returns the before hooks that a step names and that have a file.
  positional: _input, files
  options:
    _input:
      description: The value that is piped in, called `step` here. The variable store_step. Its `hooks` has a list
        for each hook's name, of a member's name or a mapping.
      type: dict
      required: true
    files:
      description: The variable rolecall_hooks.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ step | rolecall.ops.step_hooks(files) }}"'
RETURN:
  _value:
    description: Returns the before hooks that a step names and that have a file.
    type: list
    elements: dict
