---
kind: MySQLBackup
plural: mysqlbackups
category: backup
abilities: backup
words: {store: MySQLCluster}
columns: [Cluster, Phase, Size, Version, Location, Age, Ready, Message]
schema:
  description: One backup of a MySQLCluster. It is taken once, and remains after the cluster is deleted.
  properties:
    status:
      properties:
        engine: {description: The server that wrote the backup. Always mysql.}
        keys: {description: The number of rows in the backup.}
        gtidExecuted:
          description: The GTID set of exactly the transactions in the backup. If it is too long to show, only the manifest has it.
          type: string
        invalidViews:
          description: >-
            Up to ten views that did not work when the backup was taken. MySQL cannot create those, so the dump has them as comments.
          type: array
          items: {type: string}
