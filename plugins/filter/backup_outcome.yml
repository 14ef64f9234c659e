---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_outcome
  short_description: Returns the changes to a backup's record once its Job, or the Job that searched for its data,
    has finished
  description:
  - Returns the changes to a backup's record once its Job, or the Job that searched for its data, has finished.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `job` here. The Job's state, from `job_state`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ job | rolecall.ops.backup_outcome }}"'
RETURN:
  _value:
    description: Changes for `updated_record`.
    type: dict
    contains:
      result:
        description: The backup's final status. Its `phase` is Completed or Failed.
      foundAs:
        description: The ID of the earlier backup object whose data was found. Absent for a new backup.
