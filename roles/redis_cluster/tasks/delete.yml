---
- name: delete | Remove the data, if the policy says so
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: delete.yml
  vars:
    store_identity: "{{ __redis_cluster_identity }}"
    store_label_query: "{{ __redis_cluster_label_query }}"

- name: delete | Let the resource go
  ansible.builtin.meta: end_role
