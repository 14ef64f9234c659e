---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: is_held
  short_description: Whether a restore still needs the backup at this location, so that it must not be deleted
  description:
  - Whether a restore still needs the backup at this location, so that it must not be deleted.
  positional: _input, patterns
  options:
    _input:
      description: The value that is piped in, called `location` here. The backup's s3:// or pvc:// URL, as in its
        status.location.
      type: str
      required: true
    patterns:
      description: The result of `held_backups`.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ location | rolecall.ops.is_held(patterns) }}"'
RETURN:
  _value:
    description: Whether a restore still needs the backup at this location, so that it must not be deleted.
    type: bool
