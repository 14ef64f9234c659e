---
- name: delete | Delete the data if spec.deletionPolicy says so
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: delete.yml
  vars:
    store_identity: "{{ __etcd_cluster_identity }}"
    store_label_query: "{{ __etcd_cluster_instance_selector }},app.kubernetes.io/component in (server,restore,replaced)"

- name: delete | End the run, so that the finalizer is removed
  ansible.builtin.meta: end_role
