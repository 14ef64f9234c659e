---
resource:
  apiVersion: rolecall.dev/v1alpha1
  kind: MySQLCluster
  metadata: {name: shop}
  spec:
    version: 8.4.2
    instances: 1
    resources: {requests: {cpu: 10m}}
edits:
  - name: grow
    spec: {instances: 3}
  - name: roll
    spec: {resources: {requests: {cpu: 11m}}}
  - name: replace
    delete: [pvc/data-shop-mysql-1-0, pod/shop-mysql-1-0]
  - name: backup
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: MySQLBackup
      metadata: {name: first}
      spec: {cluster: shop}
  - name: restore
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: MySQLRestore
      metadata: {name: back}
      spec: {cluster: shop, backup: first, force: true}
  - name: shrink
    spec: {instances: 1, deletionPolicy: Delete}
bad:
  - name: an image that does not exist
    spec: {image: "mysql:absent"}
  - name: a setting that MySQL refuses
    spec: {config: {innodb_io_capacity: plenty}}
  - name: a pod that Kubernetes refuses
    spec: {podTemplate: {spec: {restartPolicy: Never}}}
witness: [env, PYTHONPATH=.., python, -m, tests.campaign.workload_checker]
timeout: 5m
ignore:  # These depend on clients, failovers and the scheduler. The witness checks the primary and its replicas instead.
  - Job/*-find  # a backup looks for its files on a PVC that was created again
  - MySQLCluster:status.pods
  - MySQLCluster:status.primary
  - MySQLCluster:status.restore
  - MySQLCluster:status.slowStatements
  - MySQLCluster:status.keptVolumes
  - MySQLBackup:status.size
  - MySQLBackup:status.keys
  - MySQLRestore:status.keys
  - Service:spec.selector[statefulset.kubernetes.io/pod-name]
  - Service:metadata.annotations[rolecall.dev/manifest-checksum]
  - MySQLCluster:metadata.annotations[rolecall.dev/record]
  - MySQLBackup:metadata.annotations[rolecall.dev/record]
  - MySQLRestore:metadata.annotations[rolecall.dev/record]
  - PersistentVolumeClaim:metadata.annotations[rolecall.dev/record]
