---
# Generated from plugins/filter/mysql_releases.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_releases
  short_description: Returns the release that the cluster has, and the one that it should have
  description:
  - Returns the release that the cluster has, and the one that it should have.
  positional: _input, record, all_pods
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of a MySQLCluster.
      type: dict
      required: true
    record:
      description: The cluster's record.
      type: dict
      required: true
    all_pods:
      description: The cluster's pods.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.mysql_releases(record, all_pods) }}"'
RETURN:
  _value:
    description: Both releases, each with a `version` and perhaps an `image`.
    type: dict
    contains:
      current:
        description: The release on which the primary has last served. Before it has, the spec's.
      pulled:
        description: The image of that pod, or null.
      wanted:
        description: The spec's release.
      takes_backup:
        description: Whether an upgrade starts with a backup.
      allows_native_passwords:
        description: Whether accounts with mysql_native_password could log in afterwards.
      problems:
        description: A message if there is no way from one to the other.
