---
kind: EtcdRestore
plural: etcdrestores
category: restore
abilities: restore
words: {a: an, backup: EtcdBackup, plainFiles: snapshot, store: EtcdCluster}
columns:
  - Cluster
  - Phase
  - {name: Backup, type: string, jsonPath: .spec.backup}
  - Age
  - Message
schema:
  description: >-
    Replaces the data of an EtcdCluster with a backup, behind the same Service. Each combination of name and spec is
    tried only once, so use a new name for another attempt.
  properties:
    spec:
      properties:
        encryption: {}  # the fields below follow this one
        force: {description: Whether to restore even if the cluster has a quorum. Writes after the backup are lost., type: boolean, default: false}
        keepOldVolumes:
          description: >-
            Whether to keep the old members' PVCs. By default, they are deleted once the restored cluster is healthy.
          type: boolean
          default: false
    status:
      properties:
        revision: {description: The etcd revision at which the restored cluster started., type: integer, format: int64}
