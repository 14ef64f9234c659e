---
# Lookups rather than a k8s_info task for each kind, which would cost more than the reads do.
# own_objects leaves out what only has the cluster's labels, such as a copy of a pod or of a claim.
- name: read | Read the cluster's objects
  ansible.builtin.set_fact:
    __etcd_cluster_labelled_pods: "{{ query('kubernetes.core.k8s', kind='Pod', **__etcd_cluster_ours) }}"
    __etcd_cluster_all_claims: >-
      {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, label_selector=__etcd_cluster_any_component)
         | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_restores: "{{ query('kubernetes.core.k8s', kind='EtcdRestore', **__etcd_cluster_own_kinds) }}"
    __etcd_cluster_config_maps: >-
      {{ query('kubernetes.core.k8s', kind='ConfigMap', **__etcd_cluster_ours) | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_services: >-
      {{ query('kubernetes.core.k8s', kind='Service', **__etcd_cluster_ours) | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_statefulsets: >-
      {{ query('kubernetes.core.k8s', api_version='apps/v1', kind='StatefulSet', **__etcd_cluster_ours)
         | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_budgets: >-
      {{ query('kubernetes.core.k8s', api_version='policy/v1', kind='PodDisruptionBudget', **__etcd_cluster_ours)
         | rolecall.ops.own_objects(__etcd_cluster_identity) }}
    __etcd_cluster_timers: []

- name: read | Read the Secrets
  ansible.builtin.set_fact:
    __etcd_cluster_own_secrets: >-
      {{ query('kubernetes.core.k8s', kind='Secret', **__etcd_cluster_ours) | rolecall.ops.own_objects(__etcd_cluster_identity)
         | rolecall.ops.metadata_only }}
    __etcd_cluster_named_secrets: >-
      {{ query('rolecall.ops.objects', *__etcd_cluster_secret_names | unique | list, kind='Secret', namespace=cr.metadata.namespace) | flatten(1) }}
  no_log: true

- name: read | Pick out the cluster's own pods and system Secret
  ansible.builtin.set_fact:
    __etcd_cluster_pods: "{{ __etcd_cluster_labelled_pods | rolecall.ops.own_objects(__etcd_cluster_identity) }}"
    __etcd_cluster_secrets: "{{ __etcd_cluster_named_secrets | rolecall.ops.secret_texts }}"
    __etcd_cluster_stored: >-
      {{ (__etcd_cluster_named_secrets | rolecall.ops.own_objects(__etcd_cluster_identity)
          | rolecall.ops.secret_texts)[cr.metadata.name ~ '-etcd-system'] | default({}) }}
  no_log: true

- name: read | Read what is remembered about the cluster  # noqa: var-naming[no-role-prefix] (facts for the store role)
  ansible.builtin.set_fact:
    store_claims: "{{ __etcd_cluster_all_claims | rolecall.ops.etcd_recorded_claims }}"
    store_record: "{{ cr | rolecall.ops.store_record(__etcd_cluster_all_claims | rolecall.ops.etcd_recorded_claims) }}"

- name: read | List the members that Kubernetes knows, with their nodes if a pod is new or unwell
  ansible.builtin.set_fact:
    __etcd_cluster_roster: "{{ __etcd_cluster_found | rolecall.ops.etcd_roster(cr, now().timestamp()) }}"
    __etcd_cluster_seed: "{{ __etcd_cluster_all_claims | rolecall.ops.etcd_filled_seed }}"
  vars:
    __etcd_cluster_found:
      pods: "{{ __etcd_cluster_pods }}"
      claims: "{{ __etcd_cluster_claims }}"
      statefulsets: "{{ __etcd_cluster_statefulsets }}"
      other_claims: "{{ __etcd_cluster_all_claims }}"
      record: "{{ __etcd_cluster_record }}"
      cluster_id: "{{ store_record.clusterId | default(none) }}"
      hosts: >-
        {{ query('rolecall.ops.objects', *__etcd_cluster_pods | rolecall.ops.node_names(__etcd_cluster_all_claims), kind='Node') | flatten(1)
           if __etcd_cluster_pods | rolecall.ops.must_read_nodes(cr.status.members | default([])) else none }}
