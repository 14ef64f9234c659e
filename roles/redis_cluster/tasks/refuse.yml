---
- name: refuse | Say what to correct
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: refuse.yml
  vars:
    store_spec_errors: "{{ __redis_cluster_obstacles + __redis_cluster_problems }}"
    store_reason: "{{ __redis_cluster_refusal }}"
    store_pods: "{{ __redis_cluster_pods }}"

- name: refuse | Leave everything as it is
  ansible.builtin.meta: end_role
