---
- name: workloads | Render a StatefulSet for each shard
  ansible.builtin.set_fact:
    __redis_cluster_statefulsets: "{{ __redis_cluster_desired_statefulsets if store_spec_valid else store_statefulsets }}"
    # Even while the spec is invalid, our NetworkPolicy tightens when another policy starts to restrict the pods.
    __redis_cluster_shared_manifests: >-
      {{ ([lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml]
          if (cr.spec.networkPolicy.enabled if store_spec_valid else __redis_cluster_ingress_restricted and __redis_cluster_policies) else [])
         + (lookup('ansible.builtin.template', 'shared.yml.j2') | rolecall.ops.from_manifests if store_spec_valid else []) }}

- name: workloads | Find what differs from the spec
  ansible.builtin.set_fact:
    __redis_cluster_to_apply: >-
      {{ (__redis_cluster_shared_manifests + (__redis_cluster_statefulsets if store_spec_valid else [])) | rolecall.ops.changed_manifests(
           store_config_maps + store_services + store_pdbs + __redis_cluster_policies
           + store_statefulsets) }}
    __redis_cluster_to_delete: >-
      {{ (store_services + __redis_cluster_policies) | rolecall.ops.prunable(__redis_cluster_shared_manifests)
         if store_spec_valid else [] }}
    __redis_cluster_small_pvcs: "{{ store_pvcs | rolecall.ops.pvcs_smaller_than(cr.spec.storage.size) }}"

- name: workloads | Apply the changes
  ansible.builtin.include_tasks: apply.yml
  when: >-
    (__redis_cluster_to_apply + __redis_cluster_to_delete + __redis_cluster_small_pvcs) | length > 0
    or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
