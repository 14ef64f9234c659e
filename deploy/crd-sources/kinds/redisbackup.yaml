---
kind: RedisBackup
plural: redisbackups
category: backup
abilities: backup
words: {store: RedisCluster or Redis}
columns: [Cluster, Phase, Size, Version, Location, Age, Ready, Message]
schema:
  description: One backup of a RedisCluster or a Redis. It is taken once, and remains after the cluster is deleted.
  properties:
    status:
      properties:
        engine: {description: "The server that wrote the backup: redis or valkey."}
        keys: {description: The number of keys in the backup. They are counted only when it is proven.}
        slots:
          description: The slot ranges in each file. Left out if there are too many ranges to show.
          type: array
          items: {type: string}
