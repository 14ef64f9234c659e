---
# Generated from plugins/filter/event_hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: hooks_due_with
  short_description: Returns the record's `hooksDue` with these after hooks added and without any that has no file,
    or null if empty
  description:
  - Returns the record's `hooksDue` with these after hooks added and without any that has no file, or null if empty.
  - A run that is killed before its status is written sees the same changes again, so a repeat of the end is not
    added.
  positional: _input, hooks, files
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    hooks:
      description: The hooks that have become due.
      type: list
      elements: dict
      required: true
    files:
      description: The variable rolecall_hooks.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.hooks_due_with(hooks, files) }}"'
RETURN:
  _value:
    description: Returns the record's `hooksDue` with these after hooks added and without any that has no file,
      or null if empty.
    type: list
    elements: dict
