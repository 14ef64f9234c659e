---
- name: read | Read the objects that every store has
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read.yml}

- name: read | Read the store's record, the NetworkPolicies, and the ConfigMaps' data
  ansible.builtin.set_fact:
    store_exists: "{{ store_statefulsets | length > 0 }}"
    redis_server_ends_run: false
    store_pvcs: "{{ store_all_pvcs }}"
    store_record: "{{ cr | rolecall.ops.store_record(store_all_pvcs) }}"
    __redis_server_all_policies: >-
      {{ query('kubernetes.core.k8s', api_version='networking.k8s.io/v1', kind='NetworkPolicy', namespace=cr.metadata.namespace) }}
    redis_server_stored_settings: "{{ __redis_server_data[cr.metadata.name ~ '-redis-config']['settings.json'] | default('{}') | from_json }}"
    redis_server_restore_marker: "{{ __redis_server_data[cr.metadata.name ~ '-redis-restore'] | default({}) }}"
  vars:
    __redis_server_data: "{{ dict(store_config_maps | map(attribute='metadata.name') | zip(store_config_maps | map(attribute='data', default={}))) }}"

# check.yml and workloads.yml replace the settings and the StatefulSets with those of a valid spec.
- name: read | Start from what exists, and check whether ingress is restricted
  ansible.builtin.set_fact:
    redis_server_layout: "{{ redis_server_wanted_layout }}"
    redis_server_settings: "{{ redis_server_stored_settings }}"
    redis_server_statefulsets: "{{ store_statefulsets }}"
    redis_server_pending_restore: "{{ store_record.loading | default(redis_server_restore_marker) }}"
    redis_server_policies: "{{ __redis_server_own_policies }}"
    redis_server_ingress_restricted: >-
      {{ 'clientsFrom' in cr.spec.networkPolicy
         or __redis_server_all_policies | rolecall.ops.isolating_policies(__redis_server_pod_labels)
            | difference(__redis_server_own_policies | map(attribute='metadata.name')) is truthy }}
  vars:
    __redis_server_own_policies: "{{ __redis_server_all_policies | rolecall.ops.own_objects(store_identity) }}"
    __redis_server_pod_labels: >-
      {{ store_pods | map(attribute='metadata.labels') | list
         + [cr.spec.podTemplate.metadata.labels | default({}) | combine(store_labels, redis_server_sample_labels)] }}
