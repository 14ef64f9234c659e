---
# Generated from plugins/filter/event_hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: with_restore_hooks
  short_description: Returns the changes to a record
  description:
  - Returns the changes to a record. If they end a restore, they also make its after hook due, in the same write.
  positional: _input, record, files
  options:
    _input:
      description: The value that is piped in, called `changes` here. The variable store_changes.
      type: dict
      required: true
    record:
      description: The store's record, from the filter `store_record`.
      type: dict
      required: true
    files:
      description: The variable rolecall_hooks.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ changes | rolecall.ops.with_restore_hooks(record, files) }}"'
RETURN:
  _value:
    description: Returns the changes to a record.
    type: dict
