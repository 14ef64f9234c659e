---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_data
  short_description: Returns what is known about the data of a backup that has completed
  description:
  - Returns what is known about the data of a backup that has completed.
  positional: _input, record, pvcs
  options:
    _input:
      description: The value that is piped in, called `backup` here. A backup object, such as an EtcdBackup.
      type: dict
      required: true
    record:
      description: Its record.
      type: dict
      required: true
    pvcs:
      description: Those of its PVCs NAME and NAME-move that exist.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ backup | rolecall.ops.backup_data(record, pvcs) }}"'
RETURN:
  _value:
    description: The facts.
    type: dict
    contains:
      is_recreated:
        description: An earlier object of this name was deleted, and may have deleted the data.
      must_search:
        description: That is so, or its PVC is newer than the backup, or a user has asked for another search.
      problem:
        description: Why the backup cannot be restored, or null.
