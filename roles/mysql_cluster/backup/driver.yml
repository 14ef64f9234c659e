---
# How roles/backup backs up and restores MySQL. `ansible-doc -t lookup rolecall.ops.backup_driver` explains each key.
kinds: {store: MySQLCluster, backup: MySQLBackup, volume: MySQLBackupVolume, restore: MySQLRestore}
label: mysql-cluster
service_suffix: -mysql-nodes
init_containers: [server]
jobs:
  mysql-backup: {command: mysql-backup, connects: true, copies_values: true}
  mysql-proven-backup: {scratch: true, command: mysql-backup, connects: true, copies_values: true}
  mysql-restore: {scratch: true, command: mysql-restore, copies_values: true}
