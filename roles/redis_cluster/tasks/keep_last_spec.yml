---
# The rescue for a failure to apply the spec. As under a spec that is refused, the cluster is healed as it is.
- name: keep_last_spec | Note the failure
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: defer_failure.yml

- name: keep_last_spec | Fail now if there is no cluster yet
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: not (__redis_cluster_old_statefulsets and __redis_cluster_stored)

- name: keep_last_spec | Go on with the objects that exist
  ansible.builtin.set_fact:
    __redis_cluster_unapplied: true
    __redis_cluster_problems: "{{ __redis_cluster_problems | default([]) }}"
    __redis_cluster_settings: "{{ __redis_cluster_stored_settings }}"
    __redis_cluster_unrestored: "{{ __redis_cluster_stored_restore }}"
    __redis_cluster_gate: "{{ __redis_cluster_gate_now }}"
    __redis_cluster_statefulsets: "{{ __redis_cluster_old_statefulsets }}"
    __redis_cluster_system: "{{ __redis_cluster_stored }}"
  no_log: true

- name: keep_last_spec | Match the pods to the shards
  ansible.builtin.set_fact:
    __redis_cluster_members: "{{ __redis_cluster_members_now }}"

- name: keep_last_spec | Close the NetworkPolicy if the namespace has been closed
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_policy }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_apply }}"
  vars:
    __redis_cluster_policy: >-
      {{ [lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml] | rolecall.ops.changed_manifests(__redis_cluster_policies) }}
  when: __redis_cluster_closed and __redis_cluster_policies is truthy and __redis_cluster_policy is truthy
  failed_when: false  # this may be the very write that has failed, and the run fails at its end anyway
