---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: status_for_record
  short_description: The fields of a run's status that also belong in the record
  description:
  - The fields of a run's status that also belong in the record. `restore` is left to the restore's own tasks.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `status` here. The status that this run reports.
      type: dict
      required: true
EXAMPLES: 'result: "{{ status | rolecall.ops.status_for_record }}"'
RETURN:
  _value:
    description: The fields of a run's status that also belong in the record.
    type: dict
