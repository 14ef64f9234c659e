---
kind: RedisRestore
plural: redisrestores
category: restore
abilities: restore
words: {a: a, backup: RedisBackup, plainFiles: RDB, store: RedisCluster or Redis}
columns:
  - Cluster
  - Phase
  - {name: Backup, type: string, jsonPath: .spec.backup}
  - Age
  - Message
schema:
  description: >-
    Replaces the data of a RedisCluster or a Redis with a backup, behind the same Services and passwords. Each combination of name
    and spec is tried only once, so use a new name for another attempt.
  properties:
    spec:
      properties:
        encryption: {}  # the fields below follow this one
        force: {description: Whether to restore even if the store serves all its data. Writes after the backup are lost., type: boolean, default: false}
        keepOldVolumes:
          description: Whether to keep the old PVCs. By default, they are deleted once the restored store is healthy.
          type: boolean
          default: false
        acceptOmissions:
          description: >-
            Whether to restore the keys even if the backup also has things that a restore cannot copy, such as search
            indexes. By default, such a backup is refused, and the message names them.
          type: boolean
        startTimeoutSeconds:
          description: >-
            How long it may take to stop the old servers, start new ones on new volumes, and start copying keys. After
            that the restore fails, and the store goes back to its old volumes. The copying itself is not counted.
          type: integer
          minimum: 10
          maximum: 86400
          default: 600
    status:
      properties:
        phase:
          description: >-
            Pending, Running, Growing (the data is restored, and the store is not healthy yet), Completed or Failed.
            Completed and Failed are final.
