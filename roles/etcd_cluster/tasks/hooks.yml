---
- name: hooks | Run the hooks that come before scaling or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: before.yml
  vars:
    store_hook_fields: "{{ __etcd_cluster_hook_fields }}"
    store_rollout_gate: "{{ __etcd_cluster_rollout_gate }}"

- name: hooks | Keep the previous spec while a hook blocks the change
  ansible.builtin.set_fact:
    __etcd_cluster_spec_errors: ["{{ store_hook_block.message }}"]
  when: store_hook_block is defined
