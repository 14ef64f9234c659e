---
# Runs when applying the spec has failed. As with an invalid spec, the cluster is then healed as it is.
- name: keep_last_spec | Save the failure, to raise it at the end of the run
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: defer_failure.yml

- name: keep_last_spec | Fail now if there is no cluster yet
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: not (__redis_cluster_live_statefulsets and __redis_cluster_system_secret_current)

- name: keep_last_spec | Continue with the objects that exist
  ansible.builtin.set_fact:
    __redis_cluster_apply_failed: true
    __redis_cluster_spec_errors: "{{ __redis_cluster_spec_errors | default([]) }}"
    __redis_cluster_settings: "{{ __redis_cluster_stored_settings }}"
    __redis_cluster_pending_restore: "{{ __redis_cluster_stored_pending_restore }}"
    __redis_cluster_rollout_gate: "{{ __redis_cluster_computed_rollout_gate }}"
    __redis_cluster_statefulsets: "{{ __redis_cluster_live_statefulsets }}"
    __redis_cluster_system_secret_desired: "{{ __redis_cluster_system_secret_current }}"
  no_log: true

- name: keep_last_spec | Match the pods to the shards
  ansible.builtin.set_fact:
    __redis_cluster_members: "{{ __redis_cluster_computed_members }}"

- name: keep_last_spec | Tighten our NetworkPolicy if another policy now restricts the pods
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_policy }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_server_side_apply }}"
  vars:
    __redis_cluster_policy: >-
      {{ [lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml] | rolecall.ops.changed_manifests(__redis_cluster_policies) }}
  when: __redis_cluster_ingress_restricted and __redis_cluster_policies is truthy and __redis_cluster_policy is truthy
  failed_when: false  # This may be the write that failed, and the run fails at its end anyway.
