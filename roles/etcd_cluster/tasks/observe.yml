---
- name: observe | Ask every member what it sees
  rolecall.ops.etcd_member_info:
    members: "{{ __etcd_cluster_roster.members }}"
    timeout: 2
  register: __etcd_cluster_observed

- name: observe | Match the answers to the pods
  ansible.builtin.set_fact:
    __etcd_cluster_members: >-
      {{ __etcd_cluster_roster | rolecall.ops.etcd_members(__etcd_cluster_observed, __etcd_cluster_pod, __etcd_cluster_system.trust, cr) }}

- name: observe | Choose the step
  ansible.builtin.set_fact:
    __etcd_cluster_plan: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_plan(
           __etcd_cluster_roster, cr.spec, __etcd_cluster_accepted, __etcd_cluster_quota, __etcd_cluster_system.certificates) }}
