---
# Generated from plugins/filter/event_hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: hooks_due_without
  short_description: Returns the record's `hooksDue` once this hook has passed, or null if none is left
  description:
  - Returns the record's `hooksDue` once this hook has passed, or null if none is left.
  positional: _input, hook
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    hook:
      description: The variable rolecall_hook.
      type: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.hooks_due_without(hook) }}"'
RETURN:
  _value:
    description: Returns the record's `hooksDue` once this hook has passed, or null if none is left.
    type: list
    elements: dict
