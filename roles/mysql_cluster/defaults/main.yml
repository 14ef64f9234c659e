---
mysql_cluster_default_config:
  # MySQL keeps 30 days, which fills most volumes. A replica that has been away for longer than this is cloned again.
  binlog_expire_logs_seconds: 259200
  max_binlog_size: 128M
  # Otherwise only root can create a trigger or a function. Replicas get rows, so they never run either.
  log_bin_trust_function_creators: "ON"
  # MySQL rounds the buffer pool up to a multiple of this times 128 MiB. Its own choice depends on the node's CPUs.
  innodb_buffer_pool_instances: 8
  # Cloning leaves such tables empty, so a replica, its backups and a failover to it would lack their rows.
  disabled_storage_engines: MyISAM,ARCHIVE,CSV
  character_set_server: utf8mb4
  collation_server: utf8mb4_0900_ai_ci

mysql_cluster_repository: mysql
mysql_cluster_exporter_image: prom/mysqld-exporter:v0.17.2
# Each digest makes about 20 series for each server.
mysql_cluster_exporter_args:
  - --collect.binlog_size
  - --collect.perf_schema.eventsstatements
  - --collect.perf_schema.eventsstatements.limit=25
  - --collect.perf_schema.eventsstatements.digest_text_limit=300
# The exporter gets a limit for each resource that the server has one for.
mysql_cluster_exporter_limits: {cpu: 500m, memory: 128Mi, ephemeral-storage: 128Mi}
mysql_cluster_domain: "{{ rolecall_cluster.domain | default('cluster.local') }}"

# A change restarts no pod: each gets it when it is next replaced.
mysql_cluster_readiness_probe:
  exec:
    command: [bash, /etc/rolecall/config/ready.sh]
  periodSeconds: 5
  timeoutSeconds: 7
  failureThreshold: 2
