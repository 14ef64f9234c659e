---
# Lookups rather than a k8s_info task for each kind, which would cost more than the reads do.
- name: read | Read the cluster's objects
  ansible.builtin.set_fact:
    __redis_cluster_pods: "{{ query('kubernetes.core.k8s', kind='Pod', **__redis_cluster_ours) }}"
    __redis_cluster_claims: "{{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', **__redis_cluster_ours) }}"
    __redis_cluster_config_maps: "{{ query('kubernetes.core.k8s', kind='ConfigMap', **__redis_cluster_ours) }}"
    __redis_cluster_services: "{{ query('kubernetes.core.k8s', kind='Service', **__redis_cluster_ours) }}"
    __redis_cluster_old_statefulsets: >-
      {{ query('kubernetes.core.k8s', api_version='apps/v1', kind='StatefulSet', **__redis_cluster_ours) }}
    __redis_cluster_budgets: >-
      {{ query('kubernetes.core.k8s', api_version='policy/v1', kind='PodDisruptionBudget', **__redis_cluster_ours) }}
    __redis_cluster_policies: >-
      {{ query('kubernetes.core.k8s', api_version='networking.k8s.io/v1', kind='NetworkPolicy', **__redis_cluster_ours) }}

- name: read | Read the Secrets, and the Kubernetes nodes if a pod is new or unwell
  ansible.builtin.set_fact:
    __redis_cluster_secrets: >-
      {{ query('rolecall.ops.objects', *__redis_cluster_secret_names | unique | list, kind='Secret', namespace=cr.metadata.namespace)
         | flatten(1) | rolecall.ops.secret_texts }}
    __redis_cluster_hosts: >-
      {{ query('kubernetes.core.k8s', kind='Node') if __redis_cluster_pods | rolecall.ops.redis_hosts_needed(cr) else none }}
  no_log: true

- name: read | Read what is remembered about the cluster
  ansible.builtin.set_fact:
    store_claims: "{{ __redis_cluster_claims }}"
    store_record: "{{ cr | rolecall.ops.store_record(__redis_cluster_claims) }}"
    __redis_cluster_restore_note: >-
      {{ (__redis_cluster_config_maps | selectattr('metadata.name', 'eq', cr.metadata.name ~ '-redis-restore') | list)[0].data | default({}) }}
