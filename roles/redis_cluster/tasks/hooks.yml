---
- name: hooks | Run the hooks that come before a scale or an upgrade
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: before.yml
  vars:
    store_hook_fields: "{{ __redis_cluster_hook_fields }}"
    store_rollout_gate: "{{ __redis_cluster_rollout_gate }}"

- name: hooks | Keep the last valid spec while a hook blocks the change
  ansible.builtin.set_fact:
    __redis_cluster_spec_errors: ["{{ store_hook_block.message }}"]
  when: store_hook_block is defined
