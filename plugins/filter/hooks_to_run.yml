---
# Generated from plugins/filter/event_hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: hooks_to_run
  short_description: Returns the after hooks that can run now
  description:
  - Returns the after hooks that can run now. That of a completed restore waits until clients are served.
  positional: _input, conditions, files
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    conditions:
      description: The conditions that this run has reported.
      type: list
      elements: dict
      required: true
    files:
      description: The variable rolecall_hooks.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.hooks_to_run(conditions, files) }}"'
RETURN:
  _value:
    description: Returns the after hooks that can run now.
    type: list
    elements: dict
