---
kind: EtcdBackup
plural: etcdbackups
category: backup
abilities: backup
words: {store: EtcdCluster}
columns: [Cluster, Phase, Size, Version, Location, Age, Ready, Message]
schema:
  description: One backup of an EtcdCluster. It is taken once, and remains after the cluster is deleted.
  properties:
    status:
      properties:
        engine: {description: The server that wrote the backup. Always etcd.}
        keys: {description: The number of keys in the backup.}
        revision: {description: "The backup has this etcd revision, and may have later ones.", type: integer, format: int64}
        clusterId: {description: "etcd's ID of the cluster that was backed up, in hexadecimal.", type: string}
