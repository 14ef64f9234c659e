---
- name: observe | Read the role, slots and cluster view of every node
  rolecall.ops.redis_node_info:
    nodes: "{{ __redis_cluster_members }}"
    timeout: 2
  register: __redis_cluster_observed

- name: observe | Decide which steps are safe
  ansible.builtin.set_fact:
    __redis_cluster_plan: >-
      {{ __redis_cluster_observed.nodes | rolecall.ops.redis_plan(
           __redis_cluster_formed,
           consent=cr.metadata.annotations['rolecall.dev/accept-data-loss'] | default(''),
           acl_revision=__redis_cluster_system_secret_desired['acl-revision'],
           fixed_settings=__redis_cluster_configured.fixed | default([])) }}
