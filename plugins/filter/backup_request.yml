---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_request
  short_description: Returns how to proceed with a backup that has no result yet
  description:
  - Returns how to proceed with a backup that has no result yet.
  positional: _input, cluster
  options:
    _input:
      description: The value that is piped in, called `backup` here. A backup object, such as an EtcdBackup.
      type: dict
      required: true
    cluster:
      description: Its store's resource, or {} if that does not exist.
      type: dict
      required: true
EXAMPLES: 'result: "{{ backup | rolecall.ops.backup_request(cluster) }}"'
RETURN:
  _value:
    description: Facts about the request.
    type: dict
    contains:
      may_exist:
        description: An earlier object of this name may have taken the backup, so the role searches for its data
          first.
      refusal:
        description: Why the backup must not be taken now, or null.
      trigger:
        description: What asked for it, which is schedule, upgrade or request.
      cluster_id:
        description: The ID in the store's record, or null.
      has_data:
        description: The store has been formed, and is not being loaded from a backup.
      lineage:
        description: The `id` of the store's data, and the `ancestors` from which it was restored.
