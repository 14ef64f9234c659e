---
# Lookups rather than a k8s_info task for each kind, which would start the Kubernetes client five times.
- name: read | Read the pods, the volume claims and the Service
  ansible.builtin.set_fact:
    __redis_cluster_pods: >-
      {{ query('kubernetes.core.k8s', kind='Pod', api_version='v1',
               namespace=__redis_cluster_namespace, label_selector=__redis_cluster_label_query) }}
    __redis_cluster_claims: >-
      {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', api_version='v1',
               namespace=__redis_cluster_namespace, label_selector=__redis_cluster_label_query) }}
    __redis_cluster_services: >-
      {{ query('kubernetes.core.k8s', kind='Service', api_version='v1',
               namespace=__redis_cluster_namespace, resource_name=__redis_cluster_name) }}

- name: read | Read the Secrets
  ansible.builtin.set_fact:
    __redis_cluster_auth_secrets: >-
      {{ query('kubernetes.core.k8s', kind='Secret', api_version='v1',
               namespace=__redis_cluster_namespace, resource_name=__redis_cluster_name ~ '-auth') }}
    __redis_cluster_system_secrets: >-
      {{ query('kubernetes.core.k8s', kind='Secret', api_version='v1',
               namespace=__redis_cluster_namespace, resource_name=__redis_cluster_name ~ '-redis-system') }}
  no_log: true

- name: read | Check what the CRD cannot check
  ansible.builtin.set_fact:
    __redis_cluster_problems: >-
      {{ cr.spec.config | default({}) | rolecall.ops.redis_config_problems
         + ([__redis_cluster_name_taken] if __redis_cluster_service_kind != 'redis-cluster' else [])
         + ([__redis_cluster_no_password] if __redis_cluster_password_missing else [])
         + ([__redis_cluster_no_system_secret] if __redis_cluster_locked_out else []) }}
  vars:
    __redis_cluster_service_kind: >-
      {{ __redis_cluster_services[0].metadata.labels['app.kubernetes.io/name'] | default('')
         if __redis_cluster_services else 'redis-cluster' }}
    __redis_cluster_name_taken: >-
      Service {{ __redis_cluster_name }} belongs to something else: delete it, or choose another metadata.name.
    __redis_cluster_password_missing: >-
      {{ cr.spec.auth.enabled and __redis_cluster_auth_secrets | length > 0
         and __redis_cluster_auth_secrets[0].data.password | default('') == '' }}
    __redis_cluster_no_password: >-
      Secret {{ __redis_cluster_name }}-auth has nothing under the key password: add it, or delete the Secret to have
      one generated.
    __redis_cluster_locked_out: >-
      {{ not __redis_cluster_system_secrets and __redis_cluster_pods | selectattr('status.phase', 'eq', 'Running')
         | rejectattr('metadata.deletionTimestamp', 'defined') | length > 0 }}
    __redis_cluster_no_system_secret: >-
      Secret {{ __redis_cluster_name }}-redis-system is gone, and the running servers accept only its passwords.
      Restore it, or delete all the pods at once to have a new one generated; their data stays.
