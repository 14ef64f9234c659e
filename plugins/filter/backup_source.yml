---
# Generated from plugins/filter/backup_places.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_source
  short_description: Resolves a restoreFrom to its `source`
  description:
  - Resolves a restoreFrom to its `source`. `backups` has the backup object that it names, if that exists.
  - If there is no source to read, `source` is None and the result has a `phase` and a `message`, like a Job's state.
    `job` is the state of the restore's Job, which continues with its own source if the backup object is deleted.
  positional: _input, backups, job
  options:
    _input:
      description: The value that is piped in, called `wanted` here. See the description above.
      type: dict
      required: true
    backups:
      description: '`backups` has the backup object that it names, if that exists.'
      type: list
      elements: dict
      required: true
    job:
      description: '`job` is the state of the restore''s Job, which continues with its own source if the backup
        object is deleted. May be null.'
      type: dict
EXAMPLES: 'result: "{{ wanted | rolecall.ops.backup_source(backups, job) }}"'
RETURN:
  _value:
    description: Resolves a restoreFrom to its `source`.
    type: dict
