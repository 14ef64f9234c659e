---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_outcome
  short_description: The changes to a backup's record after its Job, or the Job that searched for its data, has
    finished
  description:
  - The changes to a backup's record after its Job, or the Job that searched for its data, has finished.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `job` here. See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ job | rolecall.ops.backup_outcome }}"'
RETURN:
  _value:
    description: The changes to a backup's record after its Job, or the Job that searched for its data, has finished.
    type: dict
