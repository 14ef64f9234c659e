---
# Runs when checking the spec or storing the Secrets has failed. As with an invalid spec, members are still healed,
# and the new spec.size still applies.
- name: keep_last_spec | Save the failure for the end of the run
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: defer_failure.yml

- name: keep_last_spec | Fail now if there is no cluster yet
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: not (__etcd_cluster_state_configmap and __etcd_cluster_system_secret_current)

- name: keep_last_spec | Continue with the last pod template that worked, and the existing Secrets
  ansible.builtin.set_fact:
    __etcd_cluster_apply_failed: true
    __etcd_cluster_upgrade_path: "{{ __etcd_cluster_computed_upgrade_path }}"
    __etcd_cluster_spec_errors: "{{ __etcd_cluster_spec_errors | default([]) }}"
    __etcd_cluster_rollout_gate: "{{ __etcd_cluster_computed_rollout_gate }}"
    __etcd_cluster_system_secret_desired: "{{ __etcd_cluster_system_secret_current }}"
  no_log: true
