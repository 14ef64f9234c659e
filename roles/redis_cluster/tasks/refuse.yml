---
- name: refuse | Report what must be corrected
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: refuse.yml
  vars:
    store_spec_errors: "{{ __redis_cluster_fatal_errors + __redis_cluster_spec_errors }}"
    store_reason: "{{ __redis_cluster_spec_error_reason }}"
    store_pods: "{{ __redis_cluster_pods }}"

- name: refuse | End the run without changing anything
  ansible.builtin.meta: end_role
