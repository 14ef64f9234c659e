---
- group: rolecall.dev
  version: v1alpha1
  kind: App
  profile: native
  confined: true
  playbook: playbooks/app.yml

- group: rolecall.dev
  version: v1alpha1
  kind: RedisCluster
  profile: native
  confined: true
  playbook: playbooks/rediscluster.yml
  reconcilePeriod: 1m
  hooks: [scale, upgrade]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/rediscluster.yml
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdCluster
  profile: native
  confined: true
  playbook: playbooks/etcdcluster.yml
  reconcilePeriod: 1m
  hooks: [scale, upgrade]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/etcdcluster.yml
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdBackup
  profile: native
  confined: true
  playbook: playbooks/backup.yml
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
  playbook: playbooks/backup.yml
  reconcilePeriod: 10h
  hooks: [backup]
  finalizer:
    name: rolecall.dev/delete-data
    playbook: playbooks/backup.yml
    onlyIf: {spec.deletionPolicy: Delete}

- group: rolecall.dev
  version: v1alpha1
  kind: EtcdRestore
  profile: native
  confined: true
  playbook: playbooks/etcdrestore.yml
  reconcilePeriod: 10h
