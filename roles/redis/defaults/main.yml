---
redis_default_config:
  # Holds the writes of a few seconds, so that a former primary needs no full sync after a failover.
  repl-backlog-size: 10mb
  # There are few replicas, so there is no point in delaying a full sync to serve several with one snapshot.
  repl-diskless-sync-delay: 0
  # The append-only file holds the data, so RDB snapshots would only add forks.
  save: ""

redis_repositories:
  redis: redis
  valkey: valkey/valkey

redis_exporter_image: oliver006/redis_exporter:v1.69.0
# The exporter gets those of these limits that the server has too, because a ResourceQuota may demand them.
redis_exporter_limits: {cpu: 500m, memory: 128Mi, ephemeral-storage: 128Mi}
redis_domain: "{{ rolecall_cluster.domain | default('cluster.local') }}"

# maxmemory as a fraction of the memory limit, unless spec.config sets it. The rest is for forks: under heavy writes, a
# fork can double the memory that the data takes.
redis_memory_share: 0.5

# Each probe starts a process in the pod, so it seldom runs. A pod that is not ready yet is tried nine times in each.
# A change restarts no pod: each gets it when it is next replaced.
redis_readiness_probe:
  exec:
    command: [sh, /etc/rolecall/config/ready.sh, "9"]
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 2
