---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_request
  short_description: How to proceed with a backup that has no result yet
  description:
  - How to proceed with a backup that has no result yet. `cluster` is empty if the cluster does not exist.
  - '`may_exist` means that an earlier object of this name may have taken the backup, so the role searches for its
    data first. `refusal` is a message if the backup must not be taken now.'
  positional: _input, cluster
  options:
    _input:
      description: The value that is piped in, called `backup` here. See the description above.
      type: dict
      required: true
    cluster:
      description: '`cluster` is empty if the cluster does not exist.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ backup | rolecall.ops.backup_request(cluster) }}"'
RETURN:
  _value:
    description: How to proceed with a backup that has no result yet.
    type: dict
