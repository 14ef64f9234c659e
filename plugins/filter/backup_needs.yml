---
# Generated from plugins/filter/backup_places.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_needs
  short_description: Lists the objects and Secret keys that a Job needs to reach a backup
  description:
  - Lists the objects and Secret keys that a Job needs to reach a backup. If one is missing, its pod silently waits.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `source` here. A backup's location, from `backup_source` or
        `backup_destination`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ source | rolecall.ops.backup_needs }}"'
RETURN:
  _value:
    description: One item for each object.
    type: list
    elements: dict
    contains:
      field:
        description: The spec field that names it.
      kind:
        description: Its kind.
      name:
        description: Its name.
      entries:
        description: The keys that a Secret must have.
