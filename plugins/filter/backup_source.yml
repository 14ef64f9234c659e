---
# Generated from plugins/filter/backup_places.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_source
  short_description: Finds the location of the backup that a restore asks for
  description:
  - Finds the location of the backup that a restore asks for.
  positional: _input, backups, job
  options:
    _input:
      description: The value that is piped in, called `wanted` here. A restoreFrom, or the spec of a restore object.
      type: dict
      required: true
    backups:
      description: A list with the backup object that `wanted` names, or [] if there is none.
      type: list
      elements: dict
      required: true
    job:
      description: The state of the restore's Job, from `job_state`. A Job continues with its own source if the
        backup object is deleted. May be null.
      type: dict
EXAMPLES: 'result: "{{ wanted | rolecall.ops.backup_source(backups, job) }}"'
RETURN:
  _value:
    description: The location, or why there is none.
    type: dict
    contains:
      source:
        description: The location, with `s3` or `pvc`, a `path`, and perhaps `encryption`. Null if there is nothing
          to read.
      checksum:
        description: The checksum that the backup must have, or null if no backup object was named.
      failed:
        description: Whether waiting cannot help, because the backup failed or does not exist.
      phase:
        description: Waiting or Failed, as in a Job's state. Present only if `source` is null.
      message:
        description: What is wrong. Present only if `source` is null.
