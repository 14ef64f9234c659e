---
# These are lookups, because the overhead of a k8s_info task for each kind would cost more than the reads. own_objects
# drops objects that merely have the cluster's labels, such as a copy of a pod or of a PVC.
- name: read | Read the cluster's objects
  ansible.builtin.set_fact:
    __redis_cluster_labelled_pods: "{{ query('kubernetes.core.k8s', kind='Pod', **__redis_cluster_list_args) }}"
    __redis_cluster_pvcs: >-
      {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', **__redis_cluster_list_args) | rolecall.ops.own_objects(__redis_cluster_identity) }}
    __redis_cluster_config_maps: >-
      {{ query('kubernetes.core.k8s', kind='ConfigMap', **__redis_cluster_list_args) | rolecall.ops.own_objects(__redis_cluster_identity) }}
    __redis_cluster_services: >-
      {{ query('kubernetes.core.k8s', kind='Service', **__redis_cluster_list_args) | rolecall.ops.own_objects(__redis_cluster_identity) }}
    __redis_cluster_live_statefulsets: >-
      {{ query('kubernetes.core.k8s', api_version='apps/v1', kind='StatefulSet', **__redis_cluster_list_args)
         | rolecall.ops.own_objects(__redis_cluster_identity) }}
    __redis_cluster_pdbs: >-
      {{ query('kubernetes.core.k8s', api_version='policy/v1', kind='PodDisruptionBudget', **__redis_cluster_list_args)
         | rolecall.ops.own_objects(__redis_cluster_identity) }}
    __redis_cluster_all_policies: >-
      {{ query('kubernetes.core.k8s', api_version='networking.k8s.io/v1', kind='NetworkPolicy', namespace=cr.metadata.namespace) }}
    __redis_cluster_requeue_seconds: []

- name: read | Read the Secrets
  ansible.builtin.set_fact:
    __redis_cluster_own_secrets: >-
      {{ query('kubernetes.core.k8s', kind='Secret', **__redis_cluster_list_args) | rolecall.ops.own_objects(__redis_cluster_identity)
         | rolecall.ops.metadata_only }}
    __redis_cluster_named_secrets: >-
      {{ query('rolecall.ops.objects', *__redis_cluster_secret_names | unique | list, kind='Secret', namespace=cr.metadata.namespace) | flatten(1) }}
  no_log: true

- name: read | Select the cluster's own pods, NetworkPolicy and system Secret
  ansible.builtin.set_fact:
    __redis_cluster_pods: "{{ __redis_cluster_labelled_pods | rolecall.ops.own_objects(__redis_cluster_identity) }}"
    __redis_cluster_policies: "{{ __redis_cluster_all_policies | rolecall.ops.own_objects(__redis_cluster_identity) }}"
    __redis_cluster_secrets: "{{ __redis_cluster_named_secrets | rolecall.ops.secret_texts }}"
    __redis_cluster_system_secret_current: >-
      {{ (__redis_cluster_named_secrets | rolecall.ops.own_objects(__redis_cluster_identity)
          | rolecall.ops.secret_texts)[cr.metadata.name ~ '-redis-system'] | default({}) }}
  no_log: true

- name: read | Read the Kubernetes Nodes if a pod is new or not ready, and check whether ingress is restricted
  ansible.builtin.set_fact:
    __redis_cluster_k8s_nodes: >-
      {{ query('rolecall.ops.objects', *__redis_cluster_pods | rolecall.ops.node_names(__redis_cluster_pvcs), kind='Node') | flatten(1)
         if __redis_cluster_pods | rolecall.ops.redis_needs_k8s_nodes(cr) else none }}
    __redis_cluster_ingress_restricted: >-
      {{ 'clientsFrom' in cr.spec.networkPolicy
         or __redis_cluster_all_policies | rolecall.ops.isolating_policies(__redis_cluster_pod_labels)
            | difference(__redis_cluster_policies | map(attribute='metadata.name')) is truthy }}
  vars:
    __redis_cluster_pod_labels: >-
      {{ __redis_cluster_pods | map(attribute='metadata.labels') | list
         + [cr.spec.podTemplate.metadata.labels | default({}) | combine(__redis_cluster_labels, {'rolecall.dev/shard': '0'})] }}

- name: read | Read the cluster's stored record  # noqa: var-naming[no-role-prefix] (facts for the store role)
  ansible.builtin.set_fact:
    store_pvcs: "{{ __redis_cluster_pvcs }}"
    store_record: "{{ cr | rolecall.ops.store_record(__redis_cluster_pvcs) }}"
