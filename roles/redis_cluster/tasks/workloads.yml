---
- name: workloads | Render a StatefulSet for each shard
  ansible.builtin.set_fact:
    __redis_cluster_statefulsets: >-
      {{ lookup('ansible.builtin.template', 'statefulsets.yml.j2') | from_yaml_all
         | map('rolecall.ops.override_pod', __redis_cluster_pod_from_spec, cr.spec.podTemplate | default({}))
         | map('rolecall.ops.redis_with_default_maxmemory', redis_cluster_memory_share) | list
         if __redis_cluster_spec_valid else __redis_cluster_live_statefulsets }}
    # Even while the spec is invalid, our NetworkPolicy tightens when another policy starts to restrict the pods.
    __redis_cluster_shared_manifests: >-
      {{ ([lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml]
          if (cr.spec.networkPolicy.enabled if __redis_cluster_spec_valid else __redis_cluster_ingress_restricted and __redis_cluster_policies) else [])
         + (lookup('ansible.builtin.template', 'shared.yml.j2') | from_yaml_all | list if __redis_cluster_spec_valid else []) }}

- name: workloads | Find what differs from the spec, and match the pods to the shards
  ansible.builtin.set_fact:
    __redis_cluster_to_apply: >-
      {{ (__redis_cluster_shared_manifests + (__redis_cluster_statefulsets if __redis_cluster_spec_valid else [])) | rolecall.ops.changed_manifests(
           __redis_cluster_config_maps + __redis_cluster_services + __redis_cluster_pdbs + __redis_cluster_policies
           + __redis_cluster_live_statefulsets) }}
    __redis_cluster_to_delete: >-
      {{ (__redis_cluster_services + __redis_cluster_policies) | rolecall.ops.prunable(__redis_cluster_shared_manifests)
         if __redis_cluster_spec_valid else [] }}
    __redis_cluster_small_pvcs: "{{ __redis_cluster_pvcs | rolecall.ops.pvcs_smaller_than(cr.spec.storage.size) }}"
    __redis_cluster_members: "{{ __redis_cluster_computed_members }}"

- name: workloads | Apply the changes
  ansible.builtin.include_tasks: apply.yml
  when: >-
    (__redis_cluster_to_apply + __redis_cluster_to_delete + __redis_cluster_small_pvcs) | length > 0
    or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
