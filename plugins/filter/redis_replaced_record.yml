---
# Generated from plugins/filter/redis_restore_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replaced_record
  short_description: Returns the record that the old PVCs keep
  description:
  - Returns the record that the old PVCs keep. It describes their data, so that a store can start on them.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.redis_replaced_record }}"'
RETURN:
  _value:
    description: Returns the record that the old PVCs keep.
    type: dict
