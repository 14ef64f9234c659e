---
# These are lookups, because the overhead of a k8s_info task for each kind would cost more than the reads.
# own_objects drops objects that only carry the cluster's labels, such as someone's copy of a pod or a PVC.
- name: read | Read the cluster's objects
  ansible.builtin.set_fact:
    __etcd_cluster_labelled_pods: "{{ query('kubernetes.core.k8s', kind='Pod', **__etcd_cluster_list_args) }}"
    __etcd_cluster_all_pvcs: >-
      {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, label_selector=__etcd_cluster_instance_selector)
         | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_restores: "{{ query('kubernetes.core.k8s', kind='EtcdRestore', **__etcd_cluster_rolecall_api) }}"
    __etcd_cluster_config_maps: >-
      {{ query('kubernetes.core.k8s', kind='ConfigMap', **__etcd_cluster_list_args) | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_services: >-
      {{ query('kubernetes.core.k8s', kind='Service', **__etcd_cluster_list_args) | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_statefulsets: >-
      {{ query('kubernetes.core.k8s', api_version='apps/v1', kind='StatefulSet', **__etcd_cluster_list_args)
         | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_pdbs: >-
      {{ query('kubernetes.core.k8s', api_version='policy/v1', kind='PodDisruptionBudget', **__etcd_cluster_list_args)
         | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_requeue_seconds: []

- name: read | Read the Secrets
  ansible.builtin.set_fact:
    __etcd_cluster_own_secrets: >-
      {{ query('kubernetes.core.k8s', kind='Secret', **__etcd_cluster_list_args) | rolecall.ops.own_objects(__etcd_cluster_identity)
         | rolecall.ops.metadata_only }}
    __etcd_cluster_named_secrets: >-
      {{ query('rolecall.ops.objects', *__etcd_cluster_secret_names | unique | list, kind='Secret', namespace=cr.metadata.namespace) | flatten(1) }}
  no_log: true

- name: read | Pick out the cluster's own pods and system Secret
  ansible.builtin.set_fact:
    __etcd_cluster_pods: "{{ __etcd_cluster_labelled_pods | rolecall.ops.own_objects(__etcd_cluster_identity) }}"
    __etcd_cluster_secrets: "{{ __etcd_cluster_named_secrets | rolecall.ops.secret_texts }}"
    __etcd_cluster_system_secret_current: >-
      {{ (__etcd_cluster_named_secrets | rolecall.ops.own_objects(__etcd_cluster_identity)
          | rolecall.ops.secret_texts)[cr.metadata.name ~ '-etcd-system'] | default({}) }}
  no_log: true

- name: read | Read the cluster's record  # noqa: var-naming[no-role-prefix] (facts for the store role)
  ansible.builtin.set_fact:
    store_pvcs: "{{ __etcd_cluster_all_pvcs | rolecall.ops.etcd_pvcs_with_record }}"
    store_record: "{{ cr | rolecall.ops.store_record(__etcd_cluster_all_pvcs | rolecall.ops.etcd_pvcs_with_record) }}"

- name: read | List the members that Kubernetes knows, reading their nodes only if a pod is new or not ready
  ansible.builtin.set_fact:
    __etcd_cluster_k8s_state: "{{ __etcd_cluster_k8s_objects | rolecall.ops.etcd_k8s_state(cr, now().timestamp()) }}"
    __etcd_cluster_seed: "{{ __etcd_cluster_all_pvcs | rolecall.ops.etcd_filled_seed }}"
  vars:
    __etcd_cluster_k8s_objects:
      pods: "{{ __etcd_cluster_pods }}"
      pvcs: "{{ __etcd_cluster_member_pvcs }}"
      statefulsets: "{{ __etcd_cluster_statefulsets }}"
      all_pvcs: "{{ __etcd_cluster_all_pvcs }}"
      state_configmap: "{{ __etcd_cluster_state_configmap }}"
      cluster_id: "{{ store_record.clusterId | default(none) }}"
      nodes: >-
        {{ query('rolecall.ops.objects', *__etcd_cluster_pods | rolecall.ops.node_names(__etcd_cluster_all_pvcs), kind='Node') | flatten(1)
           if __etcd_cluster_pods | rolecall.ops.must_read_nodes(cr.status.members | default([])) else none }}
