---
- name: read | Read the objects that every store has
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read.yml}

- name: read | Read the RedisRestores, and choose the set of PVCs that is in use
  ansible.builtin.set_fact:
    __redis_server_restores: >-
      {{ query('rolecall.ops.objects', {'kind': 'RedisRestore'}, api_version=cr.apiVersion, namespace=cr.metadata.namespace, any_kind=true)[0] }}
    store_record: "{{ __redis_server_volumes.record }}"
    store_pvcs: "{{ __redis_server_volumes.pvcs }}"
    store_outgoing_pvcs: "{{ __redis_server_volumes.outgoing }}"
    redis_server_volume_name: "{{ __redis_server_volumes.name }}"
  vars:
    __redis_server_volumes: "{{ cr | rolecall.ops.redis_volumes(store_all_pvcs, store_statefulsets) }}"

- name: read | Read the Jobs, if a restore may have one
  ansible.builtin.set_fact:
    __redis_server_jobs: >-
      {{ query('rolecall.ops.objects', {'api_version': 'batch/v1', 'kind': 'Job'}, {'kind': 'Pod'}, namespace=cr.metadata.namespace, managed_fields=false,
               label_selector=(store_labels | combine({'app.kubernetes.io/component': 'backup'})).items() | map('join', '=') | join(',')) }}
  when: store_record | rolecall.ops.redis_restore_has_jobs(cr, __redis_server_restores)

- name: read | Read the NetworkPolicies and the ConfigMaps' data, and set the facts in `redis_restore`
  ansible.builtin.set_fact:
    store_exists: "{{ store_statefulsets | length > 0 }}"
    redis_server_ends_run: false
    redis_restore: "{{ store_record | rolecall.ops.redis_restore_view(cr, __redis_server_restore_objects, now().timestamp()) }}"
    __redis_server_all_policies: >-
      {{ query('kubernetes.core.k8s', api_version='networking.k8s.io/v1', kind='NetworkPolicy', namespace=cr.metadata.namespace) }}
    redis_server_stored_settings: "{{ __redis_server_data[cr.metadata.name ~ '-redis-config']['settings.json'] | default('') | rolecall.ops.saved_json }}"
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
    store_timers: "{{ store_timers + redis_restore.timers }}"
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
