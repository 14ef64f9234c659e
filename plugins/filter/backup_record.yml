---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_record
  short_description: Returns the lasting state of a backup object, from its annotation rolecall.dev/record
  description:
  - Returns the lasting state of a backup object, from its annotation rolecall.dev/record.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `backup` here. A backup object, such as an EtcdBackup.
      type: dict
      required: true
EXAMPLES: 'result: "{{ backup | rolecall.ops.backup_record }}"'
RETURN:
  _value:
    description: The record. It is a new one if the object has none.
    type: dict
    contains:
      id:
        description: The first UID of the object, which stays the same if the object is re-created.
      created:
        description: When the object was first created.
      result:
        description: The final status. Absent until the backup has completed or failed.
      searchedAt:
        description: When a Job last searched for the data of the completed backup. Absent if none has.
      missing:
        description: Present if that Job did not find it. The value is that of the annotation rolecall.dev/reconcile
          then.
