---
kind: EtcdBackupVolume
plural: etcdbackupvolumes
category: backup-volume
abilities: ""
words: {a: an, driver: etcd, store: EtcdCluster}
columns: [Cluster, Ready, Reason, Age, Message]
schema: {}
