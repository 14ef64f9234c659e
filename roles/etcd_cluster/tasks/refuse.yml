---
- name: refuse | Report the spec errors
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: refuse.yml
  vars:
    store_spec_errors: "{{ __etcd_cluster_spec_errors }}"
    store_reason: "{{ __etcd_cluster_spec_error_reason }}"
    store_pods: "{{ __etcd_cluster_pods }}"

- name: refuse | End the run without a change
  ansible.builtin.meta: end_role
