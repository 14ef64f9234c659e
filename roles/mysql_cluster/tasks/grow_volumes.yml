---
- name: grow_volumes | Measure what each server uses
  rolecall.ops.mysql_usage_info:
    nodes: "{{ __mysql_observed.nodes | selectattr('reachable') }}"
  register: __mysql_usage

- name: grow_volumes | Expand the volumes that are nearly full
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: grow_volumes.yml}
  vars: {store_volume_needs: "{{ __mysql_usage.needs }}"}
