---
kind: RedisBackupVolume
plural: redisbackupvolumes
category: backup-volume
abilities: ""
words: {a: a, driver: redis, store: RedisCluster or Redis}
columns: [Cluster, Ready, Reason, Age, Message]
schema: {}
