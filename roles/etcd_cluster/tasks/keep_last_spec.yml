---
# The rescue for a failure to check the spec or to store the Secrets. As under a spec that is refused, members are healed.
- name: keep_last_spec | Note the failure
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: defer_failure.yml

- name: keep_last_spec | Fail now if there is no cluster yet
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: not (__etcd_cluster_record and __etcd_cluster_stored)

- name: keep_last_spec | Go on with the last pod that a member ran, and the Secrets that exist
  ansible.builtin.set_fact:
    __etcd_cluster_unapplied: true
    __etcd_cluster_course: "{{ __etcd_cluster_course_now }}"
    __etcd_cluster_problems: "{{ __etcd_cluster_problems | default([]) }}"
    __etcd_cluster_gate: "{{ __etcd_cluster_gate_now }}"
    __etcd_cluster_system: "{{ __etcd_cluster_stored }}"
  no_log: true
