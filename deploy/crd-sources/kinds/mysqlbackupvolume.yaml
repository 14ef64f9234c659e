---
kind: MySQLBackupVolume
plural: mysqlbackupvolumes
category: backup-volume
abilities: ""
words: {a: a, driver: mysql, store: MySQLCluster}
columns: [Cluster, Ready, Reason, Age, Message]
schema: {}
