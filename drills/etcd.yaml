---
resource:
  apiVersion: rolecall.dev/v1alpha1
  kind: EtcdCluster
  metadata: {name: store}
  spec:
    version: 3.4.23
    resources: {requests: {cpu: 10m}}
edits:
  - name: grow
    spec: {size: 5}
  - name: shrink
    spec: {size: 3}
  - name: upgrade
    spec: {version: 3.5.30}
  - name: replace
    delete: [pvc/data-store-etcd-*]
  - name: backup
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: EtcdBackup
      metadata: {name: first}
      spec: {cluster: store}
  - name: restore
    spec: {deletionPolicy: Delete}
    apply:
      apiVersion: rolecall.dev/v1alpha1
      kind: EtcdRestore
      metadata: {name: back}
      spec: {cluster: store, backup: first, force: true}
bad:
  - name: an image that does not exist
    spec: {image: "gcr.io/etcd-development/etcd:absent"}
  - name: a flag that etcd refuses
    spec: {config: {no-such-flag: "1"}}
  - name: a pod that Kubernetes refuses
    spec: {podTemplate: {spec: {restartPolicy: Never}}}
witness: [env, PYTHONPATH=.., python, -m, tests.campaign.workload_checker]
timeout: 5m
mask:
  - (?<=etcd-)\d+  # which members stay depends on where the scheduler has put them
ignore:  # fields that clients, elections and the scheduler decide. The witness command checks the members
  - Job/*-find  # a backup looks for its files on a PVC that was created again
  - EtcdCluster:status.members
  - EtcdCluster:status.leader
  - EtcdCluster:status.revisionFloor
  - EtcdBackup:status.size
  - EtcdBackup:status.keys
  - EtcdBackup:status.revision
  - EtcdRestore:status.keys
  - EtcdRestore:status.revision
  - EtcdCluster:metadata.annotations[rolecall.dev/record]
  - EtcdBackup:metadata.annotations[rolecall.dev/record]
  - EtcdRestore:metadata.annotations[rolecall.dev/record]
  - PersistentVolumeClaim:metadata.annotations[rolecall.dev/record]
  - PersistentVolumeClaim:metadata.labels[rolecall.dev/member]
  - StatefulSet:metadata.labels[rolecall.dev/member]
  - StatefulSet:spec.selector.matchLabels[rolecall.dev/member]
  - StatefulSet:spec.template.metadata.labels[rolecall.dev/member]
history:
  - ConfigMap:data.next  # no member's number is used twice
  - EtcdCluster:status.upgrade  # an upgrade leaves its status, its backup and the PVC of that backup
  - EtcdBackup
  - PersistentVolumeClaim/store-etcd-backups
