---
# How roles/backup backs up and restores Redis. `ansible-doc -t lookup rolecall.ops.backup_driver` explains each key.
kinds: {store: RedisCluster, backup: RedisBackup, volume: RedisBackupVolume, restore: RedisRestore}
label: redis-cluster
other_stores: {Redis: redis-replication}
service_suffix: -redis-nodes
init_containers: [server]
jobs:
  redis-backup: {command: redis-backup, connects: true}
  redis-proven-backup: {scratch: true, command: redis-backup, connects: true}
  redis-check: {scratch: true, command: redis-check}
  redis-restore: {scratch: true, command: redis-load, connects: true, copies_values: true}
