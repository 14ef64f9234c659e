---
# Until its hook has passed, the store keeps the spec that it had, and is still healed: see store_hold.
- name: before | Wait for the maintenance window, so that the hook runs when the upgrade begins
  ansible.builtin.set_fact:
    store_hold: "{{ store_gate }}"
  when: not store_gate.open and 'before_upgrade' in rolecall_hooks and 'upgrade' in __store_to_begin | map(attribute='step')
  vars:
    __store_to_begin: "{{ cr | rolecall.ops.steps_to_begin(store_steps, store_record) }}"

- name: before | Run the hooks of the steps that the spec asks for
  ansible.builtin.include_tasks: hook.yml
  loop: "{{ cr | rolecall.ops.steps_to_begin(store_steps, store_record) }}"
  loop_control: {loop_var: rolecall_hook}
  vars:
    __store_moment: before
