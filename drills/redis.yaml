---
resource:
  apiVersion: rolecall.dev/v1alpha1
  kind: RedisCluster
  metadata: {name: cache}
  spec:
    version: 7.4.7
    resources: {requests: {cpu: 10m}}
    podTemplate: &light  # at the default period, the probes use a third of the machine's CPU
      spec: {containers: [{name: server, readinessProbe: {periodSeconds: 6}}]}
edits:
  - name: grow
    spec: {shards: 4}
  - name: shrink
    spec: {shards: 3}
  - name: upgrade
    spec: {version: 8.8.0}
  - name: replace
    delete: [pvc/data-cache-shard-0-0, pod/cache-shard-0-0]
  - name: backup
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: RedisBackup
      metadata: {name: first}
      spec: {cluster: cache}
  - name: restore
    spec: {deletionPolicy: Delete}
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: RedisCluster
      metadata: {name: copy}
      spec:
        replicasPerShard: 0
        resources: {requests: {cpu: 10m}}
        podTemplate: *light
        restoreFrom: {backup: first}
bad:
  - name: an image that does not exist
    spec: {image: "redis:absent"}
  - name: a setting that Redis refuses
    spec: {config: {maxmemory-policy: guess}}
  - name: a pod that Kubernetes refuses
    spec: {podTemplate: {spec: {restartPolicy: Never}}}
witness: [env, PYTHONPATH=.., python, -m, tests.campaign.workload_checker]
timeout: 5m
ignore:  # These depend on clients, failovers and the scheduler. The witness checks the shards instead.
  - Job/*-find  # a backup looks for its files on a PVC that was created again
  - RedisCluster:status.shards
  - RedisCluster:status.selector
  - RedisBackup:status.size
  - RedisBackup:status.keys
  - RedisCluster:metadata.annotations[rolecall.dev/record]
  - RedisBackup:metadata.annotations[rolecall.dev/record]
  - PersistentVolumeClaim:metadata.annotations[rolecall.dev/record]
