---
# Generated from plugins/filter/mysql_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_restored_record
  short_description: Returns the record of the restored cluster
  description:
  - Returns the record of the restored cluster.
  positional: _input, restore, result, version, now
  options:
    _input:
      description: The value that is piped in, called `record` here. The store's record, from the filter `store_record`.
      type: dict
      required: true
    restore:
      description: The result of `mysql_restore_view`.
      type: dict
      required: true
    result:
      description: The result of the restore's Job.
      type: dict
      required: true
    version:
      description: The version of MySQL that has loaded the data.
      type: str
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ record | rolecall.ops.mysql_restored_record(restore, result, version, now) }}"'
RETURN:
  _value:
    description: Returns the record of the restored cluster.
    type: dict
