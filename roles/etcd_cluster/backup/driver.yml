---
# How roles/backup backs up and restores etcd. `ansible-doc -t lookup rolecall.ops.backup_driver` explains each key.
kinds: {store: EtcdCluster, backup: EtcdBackup, volume: EtcdBackupVolume, restore: EtcdRestore}
label: etcd-cluster
service_suffix: ""
init_containers: [prepare, restore, server, unlock]
jobs:
  etcd-backup: {command: etcd-backup, connects: true}
  etcd-proven-backup: {prepare: etcd-backup, scratch: true, command: etcd-publish, connects: true}
  etcd-restore: {prepare: etcd-fetch, scratch: true, command: etcd-confirm}
