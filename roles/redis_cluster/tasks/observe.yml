---
- name: observe | Ask every node what it sees
  rolecall.ops.redis_node_info:
    namespace: "{{ __redis_cluster_namespace }}"
    username: "{{ __redis_cluster_operator_user }}"
    password: "{{ __redis_cluster_passwords.operator }}"
    nodes: "{{ __redis_cluster_members }}"
  register: __redis_cluster_observed

- name: observe | Decide which steps are safe
  ansible.builtin.set_fact:
    __redis_cluster_plan: "{{ __redis_cluster_observed.nodes | rolecall.ops.redis_plan(__redis_cluster_formed) }}"
