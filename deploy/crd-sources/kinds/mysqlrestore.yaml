---
kind: MySQLRestore
plural: mysqlrestores
category: restore
abilities: restore
words: {a: a, backup: MySQLBackup, plainFiles: mysqldump, store: MySQLCluster}
columns:
  - Cluster
  - Phase
  - {name: Backup, type: string, jsonPath: .spec.backup}
  - Age
  - Message
schema:
  description: >-
    Replaces all data of a MySQLCluster with a backup or a mysqldump file, behind the same Services and root password. Each
    combination of name and spec is tried only once, so use a new name for another attempt.
  properties:
    spec:
      x-kubernetes-validations:
        - rule: "!(has(self.backup) && has(self.database))"
          message: remove database, because a MySQLBackup is restored whole
      properties:
        encryption: {}  # the fields below follow this one
        database: {$use: dump-database}
        force: {description: Whether to restore even if the cluster serves. Writes after the backup are lost., type: boolean, default: false}
        keepOldVolumes:
          description: Whether to keep the old instances' PVCs. By default, they are deleted once the restored cluster is healthy.
          type: boolean
          default: false
    status:
      properties:
        keys: {description: The number of rows that were restored.}
