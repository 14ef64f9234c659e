---
__backup_store: "{{ 'etcd' if cr.kind is match('Etcd') else 'redis' }}"
__backup_kind: "{{ __backup_store | capitalize }}Backup"
__backup_api: {api_version: rolecall.dev/v1alpha1, namespace: "{{ cr.metadata.namespace }}"}
__backup_own_job: "{{ cr.metadata.name[:36] | replace('.', '-') | trim('-') }}-{{ __backup_record.id[:8] }}"
__backup_labels:
  app.kubernetes.io/name: "{{ __backup_store }}-cluster"
  app.kubernetes.io/instance: "{{ cr.spec.cluster | default(cr.metadata.name) }}"
  app.kubernetes.io/component: backup
  app.kubernetes.io/managed-by: rolecall
__backup_identity:
  namespace: "{{ cr.metadata.namespace }}"
  name: "{{ cr.metadata.name }}"
  uid: "{{ __backup_record.foundAs | default(__backup_record.id) }}"

# The backup PVC has neither the store's name label nor its instance label. So deleting the store's PVCs by those labels
# does not delete the backups.
__backup_pvc_name: "{{ __backup_labels['app.kubernetes.io/instance'] }}-{{ __backup_store }}-backups"
__backup_pvc_labels: >-
  {{ __backup_labels | combine({'app.kubernetes.io/name': __backup_store ~ '-backup', 'app.kubernetes.io/instance': __backup_pvc_name}) }}

# Glob patterns for the locations of the backups that restores in this namespace need. These are not pruned or deleted.
__backup_held_patterns: >-
  {{ query('kubernetes.core.k8s', kind=__backup_store | capitalize ~ 'Cluster', **__backup_api)
     | rolecall.ops.held_backups(query('kubernetes.core.k8s', kind='EtcdRestore', **__backup_api) if __backup_store == 'etcd' else []) }}

# The containers of each Job, in order. `scratch` stands for those of templates/STORE_scratch.yml.j2, which run the
# store's own image. The others are commands of operator/rolecall_jobs.
__backup_job_containers:
  etcd-backup: [etcd-backup]
  etcd-proven-backup: [etcd-backup, scratch, etcd-publish]
  etcd-restore: [etcd-fetch, scratch, etcd-confirm]
  redis-backup: [redis-backup]
  redis-proven-backup: [scratch, redis-backup]
  redis-check: [scratch, redis-check]
  redis-restore: [scratch, redis-load]
  find: [find]
  delete: [delete]

# The names of the init containers that only some of a store's Jobs have.
__backup_init_containers:
  etcd: [prepare, restore, server, unlock]
  redis: [server]

# The fields that a Job copies from the servers' spec.podTemplate, so that it can run wherever they can.
__backup_inherited_pod_fields: [imagePullSecrets, nodeSelector, priorityClassName, securityContext, tolerations]

__backup_namespace_is_terminating: >-
  {{ lookup('kubernetes.core.k8s', kind='Namespace', resource_name=cr.metadata.namespace).metadata.deletionTimestamp is defined }}
