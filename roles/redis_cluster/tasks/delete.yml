---
- name: delete | Delete the data if spec.deletionPolicy is Delete
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: delete.yml
  vars:
    store_identity: "{{ __redis_cluster_identity }}"
    store_label_query: "{{ __redis_cluster_label_query }}"

- name: delete | End the run, so that the finalizer can be removed
  ansible.builtin.meta: end_role
