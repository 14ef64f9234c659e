---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: record_annotation
  short_description: Returns the annotation rolecall.dev/record with this record, to merge into an object's annotations
  description:
  - Returns the annotation rolecall.dev/record with this record, to merge into an object's annotations.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.record_annotation }}"'
RETURN:
  _value:
    description: Returns the annotation rolecall.dev/record with this record, to merge into an object's annotations.
    type: dict
