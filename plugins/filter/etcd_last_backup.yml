---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_last_backup
  short_description: Returns the `name` and `time` of the latest completed backup with this etcd cluster ID, or
    None
  description:
  - Returns the `name` and `time` of the latest completed backup with this etcd cluster ID, or None.
  positional: _input, name, cluster_id
  options:
    _input:
      description: The value that is piped in, called `backups` here. The EtcdBackups of the namespace.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the EtcdCluster.
      type: str
      required: true
    cluster_id:
      description: etcd's ID of the cluster, in hexadecimal.
      type: str
      required: true
EXAMPLES: 'result: "{{ backups | rolecall.ops.etcd_last_backup(name, cluster_id) }}"'
RETURN:
  _value:
    description: Returns the `name` and `time` of the latest completed backup with this etcd cluster ID, or None.
    type: dict
