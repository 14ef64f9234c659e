---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: updated_record
  short_description: The record with `changes` applied
  description:
  - The record with `changes` applied. A null or false value removes its key.
  - Each change increases `serial`, which identifies the newer record if a run dies after updating only some PVCs.
  positional: _input, changes
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    changes:
      description: The record with `changes` applied.
      type: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.updated_record(changes) }}"'
RETURN:
  _value:
    description: The record with `changes` applied.
    type: dict
