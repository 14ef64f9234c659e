---
# While the fact store_hook_block is set, the store keeps its previous spec. It is still healed.
- name: before | Wait for the maintenance window, so that the hook runs when the upgrade begins
  ansible.builtin.set_fact:
    store_hook_block: "{{ store_rollout_gate }}"
  when: not store_rollout_gate.open and 'before_upgrade' in rolecall_hooks and 'upgrade' in __store_to_begin | map(attribute='step')
  vars:
    __store_to_begin: "{{ store_resource | rolecall.ops.steps_to_begin(store_hook_fields, store_record) }}"

- name: before | Run the before hooks of the operations that the spec change starts
  ansible.builtin.include_tasks: hooks/edit.yml
  loop: "{{ store_resource | rolecall.ops.steps_to_begin(store_hook_fields, store_record) }}"
  loop_control: {loop_var: rolecall_hook}
  vars:
    __store_hook_timing: before

- name: before | Keep the previous spec while a hook blocks the change
  ansible.builtin.set_fact:
    store_spec_errors: ["{{ store_hook_block.message }}"]
  when: store_hook_block is defined
