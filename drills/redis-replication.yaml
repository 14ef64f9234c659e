---
resource:
  apiVersion: rolecall.dev/v1alpha1
  kind: Redis
  metadata: {name: queue}
  spec:
    version: 7.4.7
    resources: {requests: {cpu: 10m}}
edits:
  - name: grow
    spec: {instances: 3}
  - name: upgrade
    spec: {version: 8.8.0}
  - name: shrink
    spec: {instances: 2}
  - name: replace
    delete: [pvc/data-queue-redis-0, pod/queue-redis-0]
  - name: backup
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: RedisBackup
      metadata: {name: first}
      spec: {cluster: queue}
  - name: restore
    spec: {deletionPolicy: Delete}
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: RedisRestore
      metadata: {name: back}
      spec: {cluster: queue, backup: first, force: true}
bad:
  - name: an image that does not exist
    spec: {image: "redis:absent"}
  - name: a setting that Redis refuses
    spec: {config: {maxmemory-policy: guess}}
  - name: a pod that Kubernetes refuses
    spec: {podTemplate: {spec: {restartPolicy: Never}}}
witness: [env, PYTHONPATH=.., python, -m, tests.campaign.workload_checker]
timeout: 5m
ignore:  # These depend on clients, failovers and the scheduler. The witness checks the primary and its replicas instead.
  - Job/*-find  # a backup looks for its files on a PVC that was created again
  - Redis:status.pods
  - Redis:status.primary
  - Redis:status.restore
  - RedisBackup:status.size
  - RedisBackup:status.keys
  - RedisRestore:status.keys
  - Service:spec.selector[statefulset.kubernetes.io/pod-name]
  - Service:metadata.annotations[rolecall.dev/manifest-checksum]
  - ConfigMap:data.primary
  - ConfigMap:metadata.annotations[rolecall.dev/manifest-checksum]
  - Redis:metadata.annotations[rolecall.dev/record]
  - RedisBackup:metadata.annotations[rolecall.dev/record]
  - RedisRestore:metadata.annotations[rolecall.dev/record]
  - PersistentVolumeClaim:metadata.annotations[rolecall.dev/record]
