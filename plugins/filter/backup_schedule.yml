---
# Generated from plugins/filter/backup_schedule.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_schedule
  short_description: Works out which scheduled backup of a store is due, and which backup objects have expired
  description:
  - Works out which scheduled backup of a store is due, and which backup objects have expired.
  - 'The previous status is optional: without it, the schedule continues from the backup objects.'
  positional: _input, backups, serving, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    backups:
      description: The backup objects of this store. Unless `must_read_all_backups`, the recent ones are enough.
      type: list
      elements: dict
      required: true
    serving:
      description: Whether the store has data to back up.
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
    contains:
      due:
        description: The `name` and `time` of the backup to create now, or null.
      expired:
        description: The names of the backup objects to delete.
      to_label:
        description: The names of the backup objects that need the label rolecall.dev/has-newer.
      requeue_in:
        description: The seconds until each later deadline.
      waits_for_data:
        description: Whether a backup is due, and the store has no data yet.
      problems:
        description: An error message for an invalid schedule.
      status:
        description: The new status.backup.
      condition:
        description: The BackupHealthy condition.
      last_good_pvc:
        description: The name of the PVC that the last good backup was written to, or null.
      last_good_is_missing:
        description: That PVC has been replaced by one that does not have the backup.
      age_since:
        description: The Unix time of the last good backup, or else of when the schedule began.
      max_age:
        description: The age in seconds at which the next backup is overdue, or null if there is no schedule.
