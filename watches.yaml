---
# Maps each kind to the playbook that reconciles it. docs/reference/watches.md explains every key.
- group: rolecall.dev
  version: v1alpha1
  kind: App
  profile: native
  confined: true
  # Roles read Events to learn why a pod was refused. Watching them would start a run for every Event in the namespace.
  blacklist: &events [{version: v1, kind: Event}]
  playbook: playbooks/app.yml
  inheritedMetadata: {field: spec.inheritedMetadata}

- group: rolecall.dev
  version: v1alpha1
  kind: RedisCluster
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/rediscluster.yml
  inheritedMetadata: &redis_metadata
    field: spec.inheritedMetadata
    shared:
      - group: rolecall.dev
        version: v1alpha1
        kind: RedisBackup
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/instance={name}
      - group: rolecall.dev
        version: v1alpha1
        kind: RedisBackupVolume
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/instance={name}-redis-backups
      # The backup PVC. One from version 0.1.0 has the labels of the store until its next backup.
      - version: v1
        kind: PersistentVolumeClaim
        selector: >-
          app.kubernetes.io/managed-by=rolecall, app.kubernetes.io/component=backup,
          app.kubernetes.io/name in (redis-backup, redis-cluster), app.kubernetes.io/instance in ({name}-redis-backups, {name})
  reconcilePeriod: 1m
  reconcilePeriodWithChecks: 4h
  hooks: [scale, upgrade, failover, replace_member, remove_member, restore, after_stalled]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/rediscluster.yml
    unlessOrphaned: true
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: Redis
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/redis.yml
  inheritedMetadata: *redis_metadata
  reconcilePeriod: 1m
  reconcilePeriodWithChecks: 4h
  hooks: [scale, upgrade, failover, replace_member, remove_member, restore, after_stalled]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/redis.yml
    unlessOrphaned: true
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdCluster
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/etcdcluster.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    shared:
      - group: rolecall.dev
        version: v1alpha1
        kind: EtcdBackup
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/instance={name}
      - group: rolecall.dev
        version: v1alpha1
        kind: EtcdBackupVolume
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/instance={name}-etcd-backups
      # The backup PVC. One from version 0.1.0 has the labels of the store until its next backup.
      - version: v1
        kind: PersistentVolumeClaim
        selector: >-
          app.kubernetes.io/managed-by=rolecall, app.kubernetes.io/component=backup,
          app.kubernetes.io/name in (etcd-backup, etcd-cluster), app.kubernetes.io/instance in ({name}-etcd-backups, {name})
  reconcilePeriod: 1m
  reconcilePeriodWithChecks: 4h
  hooks: [scale, upgrade, failover, replace_member, remove_member, restore, after_stalled]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/etcdcluster.yml
    unlessOrphaned: true
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: MySQLCluster
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/mysqlcluster.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    shared:
      - group: rolecall.dev
        version: v1alpha1
        kind: MySQLBackup
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/instance={name}
      - group: rolecall.dev
        version: v1alpha1
        kind: MySQLBackupVolume
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/instance={name}-mysql-backups
      - version: v1
        kind: PersistentVolumeClaim
        selector: app.kubernetes.io/managed-by=rolecall,app.kubernetes.io/name=mysql-backup,app.kubernetes.io/instance={name}-mysql-backups
  reconcilePeriod: 1m
  reconcilePeriodWithChecks: 4h
  hooks: [scale, upgrade, failover, replace_member, remove_member, restore, after_stalled]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/mysqlcluster.yml
    unlessOrphaned: true
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdBackup
  profile: native
  confined: true
  # A deletion also reads its Namespace, which an operator for some namespaces may not watch.
  blacklist: &events_and_namespaces [{version: v1, kind: Event}, {version: v1, kind: Namespace}]
  playbook: playbooks/backup.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: EtcdCluster, nameField: spec.cluster}
  reconcilePeriod: 10h
  hooks: [backup]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/backup.yml
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: RedisBackup
  profile: native
  confined: true
  blacklist: *events_and_namespaces
  playbook: playbooks/backup.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: [RedisCluster, Redis], nameField: spec.cluster}
  reconcilePeriod: 10h
  hooks: [backup]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/backup.yml
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: MySQLBackup
  profile: native
  confined: true
  blacklist: *events_and_namespaces
  playbook: playbooks/backup.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: MySQLCluster, nameField: spec.cluster}
  reconcilePeriod: 10h
  hooks: [backup]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/backup.yml
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdBackupVolume
  watchedWith: EtcdCluster
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/backupvolume.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: EtcdCluster, nameField: spec.cluster}
  reconcilePeriod: 10h

- group: rolecall.dev
  version: v1alpha1
  kind: RedisBackupVolume
  watchedWith: [RedisCluster, Redis]
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/backupvolume.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: [RedisCluster, Redis], nameField: spec.cluster}
  reconcilePeriod: 10h

- group: rolecall.dev
  version: v1alpha1
  kind: MySQLBackupVolume
  watchedWith: MySQLCluster
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/backupvolume.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: MySQLCluster, nameField: spec.cluster}
  reconcilePeriod: 10h

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdRestore
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/restore.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: EtcdCluster, nameField: spec.cluster}
  reconcilePeriod: 10h

- group: rolecall.dev
  version: v1alpha1
  kind: RedisRestore
  watchedWith: [RedisCluster, Redis]
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/restore.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: [RedisCluster, Redis], nameField: spec.cluster}
  reconcilePeriod: 10h

- group: rolecall.dev
  version: v1alpha1
  kind: MySQLRestore
  watchedWith: MySQLCluster
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/restore.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: MySQLCluster, nameField: spec.cluster}
  reconcilePeriod: 10h

- group: rolecall.dev
  version: v1alpha1
  kind: MySQLDatabase
  watchedWith: MySQLCluster
  profile: native
  confined: true
  # Otherwise a failover would start a run for each database, and those would delay the cluster's own.
  blacklist: [{version: v1, kind: Pod}, {version: v1, kind: Service}]
  specVariables: false
  fastModules: [community.mysql.*]
  playbook: playbooks/mysqldatabase.yml
  inheritedMetadata:
    field: spec.inheritedMetadata
    parent: {kind: MySQLCluster, nameField: spec.cluster}
  finalizer:
    name: rolecall.dev/end-access
    playbook: playbooks/mysqldatabase.yml
    unlessOrphaned: true

- group: rolecall.dev
  version: v1alpha1
  kind: Prometheus
  profile: native
  confined: true
  blacklist: *events
  playbook: playbooks/prometheus.yml
  inheritedMetadata: {field: spec.inheritedMetadata}

- group: rolecall.dev
  version: v1alpha1
  kind: ChartRelease
  profile: native
  confined: true
  blacklist: [{version: v1, kind: Event}, {group: apps, version: v1, kind: ReplicaSet}]
  serviceAccountField: spec.serviceAccountName
  specVariables: false
  saveStatus: [release]
  overwriteExisting: true  # Helm itself refuses objects that are not its release's
  playbook: playbooks/chartrelease.yml
  inheritedMetadata: {field: spec.inheritedMetadata}
  finalizer:
    name: rolecall.dev/uninstall
    playbook: playbooks/chartrelease.yml
    unlessOrphaned: true

- group: rolecall.dev
  version: v1alpha1
  kind: Stack
  profile: native
  confined: true
  blacklist: *events
  serviceAccountField: spec.serviceAccountName
  specVariables: false
  saveStatus: [record]
  playbook: playbooks/stack.yml
  inheritedMetadata: {field: spec.inheritedMetadata}
  finalizer:
    name: rolecall.dev/remove-in-order
    playbook: playbooks/stack.yml
