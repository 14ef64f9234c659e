---
# Generated from plugins/filter/backup_schedule.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_schedule
  short_description: The plan for this run
  description:
  - The plan for this run. `backups` are the backup objects of this cluster, and `serving` is whether it has data.
  - '`due` is set if a backup must be created now. `requeue_in` lists the seconds until each later deadline. The
    previous status is optional: without it, the schedule continues from the backup objects.'
  positional: _input, backups, serving, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    backups:
      description: '`backups` are the backup objects of this cluster, and `serving` is whether it has data.'
      type: list
      elements: dict
      required: true
    serving:
      description: '`backups` are the backup objects of this cluster, and `serving` is whether it has data.'
      type: bool
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.backup_schedule(backups, serving, now) }}"'
RETURN:
  _value:
    description: The plan for this run.
    type: dict
