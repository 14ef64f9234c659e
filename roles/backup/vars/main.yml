---
# All that differs between stores is in the folder backup/ of the store's role.
__backup_driver: "{{ lookup('rolecall.ops.backup_driver', cr.kind) }}"
__backup_api: {api_version: rolecall.dev/v1alpha1, namespace: "{{ cr.metadata.namespace }}"}
__backup_own_job: "{{ cr.metadata.name[:36] | replace('.', '-') | trim('-') }}-{{ __backup_record.id[:8] }}"
__backup_now: "{{ now(utc=true, fmt='%Y-%m-%dT%H:%M:%SZ') }}"
__backup_store_name: "{{ cr.spec.cluster | default(cr.metadata.name) }}"
__backup_is_store: "{{ cr.kind == __backup_driver.kinds.store }}"
__backup_labels:
  app.kubernetes.io/name: "{{ __backup_driver.label }}"
  app.kubernetes.io/instance: "{{ __backup_store_name }}"
  app.kubernetes.io/component: backup
  app.kubernetes.io/managed-by: rolecall
__backup_identity:
  namespace: "{{ cr.metadata.namespace }}"
  name: "{{ cr.metadata.name }}"
  uid: "{{ __backup_record.foundAs | default(__backup_record.id) }}"

# The backup PVC has neither the store's name label nor its instance label. So deleting the store's PVCs by those labels
# does not delete the backups.
__backup_pvc_name: "{{ __backup_store_name }}-{{ __backup_driver.name }}-backups"
__backup_pvc_labels: >-
  {{ __backup_labels | combine({'app.kubernetes.io/name': __backup_driver.name ~ '-backup', 'app.kubernetes.io/instance': __backup_pvc_name}) }}

__backup_guard_selector: {app.kubernetes.io/name: "{{ __backup_driver.name }}-backup", app.kubernetes.io/instance: "{{ __backup_pvc_name }}"}
__backup_guard_labels: "{{ __backup_guard_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
__backup_guard_requeue: "{{ (backup_timers | min) ~ 's' if backup_timers | default([]) else '' }}"

# The backup PVC and the temporary PVC of its move, as far as they exist, and the same for the resource that guards them.
__backup_volume_pvcs: >-
  {{ query('rolecall.ops.objects', __backup_pvc_name, __backup_pvc_name ~ '-move', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace)
     | flatten(1) }}
__backup_volume_resources: >-
  {{ query('rolecall.ops.objects', __backup_pvc_name, kind=__backup_driver.kinds.volume, any_kind=true, **__backup_api) | flatten(1)
     if 'volume' in __backup_driver.kinds else [] }}

# The store whose pod settings the guard and the move use.
__backup_guarded_store: {spec: "{{ cr.spec.clusterSpec }}"}

# The PVC of a completed backup, and the temporary PVC of its move.
__backup_claim: "{{ __backup_record.result.source.pvc.claimName | default('') }}"
__backup_claims: >-
  {{ query('rolecall.ops.objects', __backup_claim, __backup_claim ~ '-move', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace) | flatten(1)
     if __backup_claim else [] }}
__backup_data: "{{ cr | rolecall.ops.backup_data(__backup_record, __backup_claims) }}"

# The store whose pod settings the Jobs of a completed backup use.
__backup_last_store: >-
  {{ query('rolecall.ops.stores', cr.kind, namespace=cr.metadata.namespace, name=cr.spec.cluster) | first | default({})
     or {'spec': __backup_volume_resources | map(attribute='spec.clusterSpec') | first | default({})} }}

# Glob patterns for the locations of the backups that restores in this namespace need. These are not pruned or deleted.
__backup_held_patterns: >-
  {{ query('rolecall.ops.stores', cr.kind, namespace=cr.metadata.namespace) | rolecall.ops.held_backups(
       query('kubernetes.core.k8s', kind=__backup_driver.kinds.restore, **__backup_api) if 'restore' in __backup_driver.kinds else []) }}

# The Jobs that are the same for every store, in the form of a driver's `jobs`.
__backup_common_jobs:
  find: {command: find}
  delete: {command: delete}
  send: {command: send}
  receive: {command: receive}

__backup_security_context: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}

# These ask Istio and Linkerd for a native sidecar. That runs before the init containers, which need the network too.
__backup_mesh_annotations:
  sidecar.istio.io/nativeSidecar: "true"
  config.alpha.linkerd.io/proxy-enable-native-sidecar: "true"
  config.beta.linkerd.io/proxy-enable-native-sidecar: "true"

# The fields that a Job copies from the servers' spec.podTemplate, so that it can run wherever they can.
__backup_inherited_pod_fields: [imagePullSecrets, nodeSelector, priorityClassName, securityContext, tolerations]

# Whether the Job of backup_job_state runs now. Its phase is also Running between two attempts, or while only a sidecar runs.
__backup_job_runs: "{{ backup_job_state.phase == 'Running' and backup_job_state.pod_runs and backup_job_state.stop is none }}"

# The tolerations of a store's Jobs, and one for a cordoned node.
__backup_cordon_tolerations: >-
  {{ __backup_guarded_store.spec.backup.podTemplate.spec.tolerations | default(__backup_guarded_store.spec.podTemplate.spec.tolerations) | default([], true)
     + [{'key': 'node.kubernetes.io/unschedulable', 'operator': 'Exists', 'effect': 'NoSchedule'}] }}

__backup_namespace_is_terminating: >-
  {{ lookup('kubernetes.core.k8s', kind='Namespace', resource_name=cr.metadata.namespace).metadata.deletionTimestamp is defined }}
