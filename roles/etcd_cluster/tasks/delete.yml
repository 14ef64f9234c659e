---
- name: delete | Remove the data, if the policy says so
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: delete.yml
  vars:
    store_identity: "{{ __etcd_cluster_identity }}"
    store_label_query: "{{ __etcd_cluster_any_component }},app.kubernetes.io/component in (server,restore,replaced)"

- name: delete | Let the resource go
  ansible.builtin.meta: end_role
