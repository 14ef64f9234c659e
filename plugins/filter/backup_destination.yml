---
# Generated from plugins/filter/backup_places.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_destination
  short_description: Returns where a backup will be written
  description:
  - Returns where a backup will be written.
  positional: _input, cluster
  options:
    _input:
      description: The value that is piped in, called `backup` here. A backup object, such as an EtcdBackup.
      type: dict
      required: true
    cluster:
      description: Its store's resource, or {} if that does not exist. The result can then still be used to search
        for the data of an earlier backup object of this name.
      type: dict
      required: true
EXAMPLES: 'result: "{{ backup | rolecall.ops.backup_destination(cluster) }}"'
RETURN:
  _value:
    description: The destination.
    type: dict
    contains:
      source:
        description: The location, with `s3` or `pvc`, a `path`, and perhaps `encryption`.
      managed_pvc:
        description: The `name`, `size` and `class` of the PVC that the operator creates for backups, or null.
