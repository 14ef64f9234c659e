---
# Generated from plugins/filter/backup_schedule.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: must_read_all_backups
  short_description: Whether `backup_schedule` needs the older backups too
  description:
  - Whether `backup_schedule` needs the older backups too. A store may have a thousand, so most runs do without.
  - They matter when a backup has just completed, since it may have pruned some, and when the latest has been deleted.
  positional: _input, recent
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    recent:
      description: The store's backup objects that lack the label rolecall.dev/has-newer.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.must_read_all_backups(recent) }}"'
RETURN:
  _value:
    description: Whether `backup_schedule` needs the older backups too.
    type: bool
