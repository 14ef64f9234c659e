---
- name: hooks | Run those that come before a scale or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: before.yml
  vars:
    store_hook_fields: "{{ __etcd_cluster_steps }}"
    store_rollout_gate: "{{ __etcd_cluster_gate }}"

- name: hooks | Keep the last spec for as long as one holds the cluster
  ansible.builtin.set_fact:
    __etcd_cluster_problems: ["{{ store_hook_block.message }}"]
  when: store_hook_block is defined
