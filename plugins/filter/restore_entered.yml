---
# Generated from plugins/filter/restore_requests.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: restore_entered
  short_description: Returns the changes that write the state of a restore to the record
  description:
  - Returns the changes that write the state of a restore to the record. `restore` is like status.restore.
  positional: _input, restore, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    restore:
      description: '`restore` is like status.restore.'
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.restore_entered(restore, now) }}"'
RETURN:
  _value:
    description: Returns the changes that write the state of a restore to the record.
    type: dict
