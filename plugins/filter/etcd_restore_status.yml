---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_restore_status
  short_description: Returns the `status` of an EtcdRestore, and the `record` to write on it or null
  description:
  - Returns the `status` of an EtcdRestore, and the `record` to write on it or null.
  - '`is_repeat` is true if an earlier object with the same name and spec has already run.'
  positional: _input, clusters
  options:
    _input:
      description: The value that is piped in, called `restore` here. The EtcdRestore.
      type: dict
      required: true
    clusters:
      description: A list with its EtcdCluster, or [] if that does not exist.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ restore | rolecall.ops.etcd_restore_status(clusters) }}"'
RETURN:
  _value:
    description: Returns the `status` of an EtcdRestore, and the `record` to write on it or null.
    type: dict
