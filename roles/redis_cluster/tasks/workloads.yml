---
- name: workloads | Render a StatefulSet for each shard
  ansible.builtin.set_fact:
    __redis_cluster_statefulsets: >-
      {{ lookup('ansible.builtin.template', 'statefulsets.yml.j2') | from_yaml_all
         | map('rolecall.ops.override_pod', __redis_cluster_pod_from_spec, cr.spec.podTemplate | default({}))
         | map('rolecall.ops.redis_with_default_maxmemory', redis_cluster_memory_share) | list
         if __redis_cluster_accepted else __redis_cluster_old_statefulsets }}
    # Even under a spec that is refused, the policy closes when the namespace does.
    __redis_cluster_shared: >-
      {{ ([lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml]
          if (cr.spec.networkPolicy.enabled if __redis_cluster_accepted else __redis_cluster_closed and __redis_cluster_policies) else [])
         + (lookup('ansible.builtin.template', 'shared.yml.j2') | from_yaml_all | list if __redis_cluster_accepted else []) }}

- name: workloads | Find what differs from the spec, and match the pods to the shards
  ansible.builtin.set_fact:
    __redis_cluster_to_apply: >-
      {{ (__redis_cluster_shared + (__redis_cluster_statefulsets if __redis_cluster_accepted else [])) | rolecall.ops.changed_manifests(
           __redis_cluster_config_maps + __redis_cluster_services + __redis_cluster_budgets + __redis_cluster_policies
           + __redis_cluster_old_statefulsets) }}
    __redis_cluster_unwanted: >-
      {{ (__redis_cluster_services + __redis_cluster_policies) | rolecall.ops.prunable(__redis_cluster_shared)
         if __redis_cluster_accepted else [] }}
    __redis_cluster_small_claims: "{{ __redis_cluster_claims | rolecall.ops.claims_smaller_than(cr.spec.storage.size) }}"
    __redis_cluster_members: "{{ __redis_cluster_members_now }}"

- name: workloads | Bring the objects in line
  ansible.builtin.include_tasks: apply.yml
  when: >-
    (__redis_cluster_to_apply + __redis_cluster_unwanted + __redis_cluster_small_claims) | length > 0
    or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
