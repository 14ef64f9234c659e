---
- name: read | Read the objects that every store has
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read.yml}

- name: read | Read the cluster's record, the NetworkPolicies, and the ConfigMaps' data
  ansible.builtin.set_fact:
    store_exists: "{{ store_statefulsets | length > 0 }}"
    store_pvcs: "{{ store_all_pvcs }}"
    store_record: "{{ cr | rolecall.ops.store_record(store_all_pvcs) }}"
    __redis_cluster_all_policies: >-
      {{ query('kubernetes.core.k8s', api_version='networking.k8s.io/v1', kind='NetworkPolicy', namespace=cr.metadata.namespace) }}
    __redis_cluster_stored_settings: "{{ __redis_cluster_data[cr.metadata.name ~ '-redis-config']['settings.json'] | default('{}') | from_json }}"
    __redis_cluster_restore_marker: "{{ __redis_cluster_data[cr.metadata.name ~ '-redis-restore'] | default({}) }}"
    # The number of pods and the volume size of each shard.
    __redis_cluster_layout: "{{ store_statefulsets | rolecall.ops.redis_layout(store_all_pvcs, cr.spec) }}"
  vars:
    __redis_cluster_data: "{{ dict(store_config_maps | map(attribute='metadata.name') | zip(store_config_maps | map(attribute='data', default={}))) }}"

# check.yml and workloads.yml replace the settings and the StatefulSets with those of a valid spec.
- name: read | Start from what exists, and check whether ingress is restricted
  ansible.builtin.set_fact:
    __redis_cluster_settings: "{{ __redis_cluster_stored_settings }}"
    __redis_cluster_statefulsets: "{{ store_statefulsets }}"
    __redis_cluster_pending_restore: "{{ store_record.loading | default(__redis_cluster_restore_marker) }}"
    # Clients are redirected to names instead of pod IPs if they must verify a certificate, or are outside Kubernetes.
    __redis_cluster_hostnames: >-
      {{ __redis_cluster_layout | rolecall.ops.redis_hostnames(
           cr.metadata.name, store_services if cr.spec.externalAccess.enabled else [], __redis_cluster_pod_domain)
         if cr.spec.tls.enabled or cr.spec.externalAccess.enabled else {} }}
    __redis_cluster_policies: "{{ __redis_cluster_own_policies }}"
    __redis_cluster_ingress_restricted: >-
      {{ 'clientsFrom' in cr.spec.networkPolicy
         or __redis_cluster_all_policies | rolecall.ops.isolating_policies(__redis_cluster_pod_labels)
            | difference(__redis_cluster_own_policies | map(attribute='metadata.name')) is truthy }}
  vars:
    __redis_cluster_own_policies: "{{ __redis_cluster_all_policies | rolecall.ops.own_objects(store_identity) }}"
    __redis_cluster_pod_labels: >-
      {{ store_pods | map(attribute='metadata.labels') | list
         + [cr.spec.podTemplate.metadata.labels | default({}) | combine(store_labels, {'rolecall.dev/shard': '0'})] }}
