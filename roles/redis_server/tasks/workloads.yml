---
- name: workloads | Render the StatefulSets and the other objects
  ansible.builtin.set_fact:
    redis_server_statefulsets: "{{ redis_server_desired_statefulsets if store_spec_valid else store_statefulsets }}"
    # Even while the spec is invalid, our NetworkPolicy tightens when another policy starts to restrict the pods.
    __redis_server_shared_manifests: >-
      {{ ([lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml]
          if (redis_server_wants_policy if store_spec_valid else redis_server_ingress_restricted and redis_server_policies) else [])
         + (redis_server_manifests if store_spec_valid else []) }}

- name: workloads | Find what differs from the spec
  ansible.builtin.set_fact:
    __redis_server_to_apply: >-
      {{ (__redis_server_shared_manifests + (redis_server_statefulsets if store_spec_valid else [])) | rolecall.ops.changed_manifests(
           store_config_maps + store_services + store_pdbs + redis_server_policies
           + store_statefulsets) }}
    __redis_server_to_delete: >-
      {{ (store_services + redis_server_policies) | rolecall.ops.prunable(__redis_server_shared_manifests)
         if store_spec_valid else [] }}
    __redis_server_small_pvcs: "{{ store_pvcs | rolecall.ops.pvcs_smaller_than(store_resource.spec.storage.size) }}"

- name: workloads | Apply the changes
  ansible.builtin.include_tasks: apply.yml
  when: >-
    (__redis_server_to_apply + __redis_server_to_delete + __redis_server_small_pvcs) | length > 0
    or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
