---
# The hooks of an edit wait until the whole spec is applied. The others do not wait for a healthy store.
- name: after | Check whether the spec is fully applied
  ansible.builtin.set_fact:
    __store_is_applied: "{{ store_health.ready and store_apply_failed is not defined }}"

- name: after | Run the after hooks of the failovers, replacements, removals and restores that have happened
  ansible.builtin.include_tasks: hooks/due.yml
  loop: "{{ store_record | rolecall.ops.hooks_to_run(store_health.conditions, rolecall_hooks) }}"
  loop_control: {loop_var: rolecall_hook}

- name: after | Forget the before hooks of the steps that are over, so that they run again next time
  ansible.builtin.include_tasks: remember.yml
  when: store_changes.hooksPassed != store_record.hooksPassed | default(none)
  vars:
    store_changes: {hooksPassed: "{{ store_record.hooksPassed | default([]) | select('in', __store_hooks_asked | default([])) | list or none }}"}

- name: after | Run the after hooks of the operations that have finished
  ansible.builtin.include_tasks: hooks/edit.yml
  loop: "{{ store_resource | rolecall.ops.steps_to_end(store_hook_fields, store_record) if __store_is_applied else [] }}"
  loop_control: {loop_var: rolecall_hook}
  vars:
    __store_hook_timing: after

- name: after | Remember the spec that is now fully applied
  when: __store_is_applied and store_hook_block is not defined
  vars:
    store_changes: {settled: "{{ store_resource.spec | rolecall.ops.settled_spec(store_hook_fields) }}"}
  block:
    - name: after | Write it to the record as settled
      ansible.builtin.import_tasks: remember.yml
    - name: after | Show it in the status
      rolecall.ops.report:
        status: "{{ store_changes | combine({} if __store_hooks_paused | default(false) else {'hooksResume': none}) }}"

- name: after | Report the hook that has failed, unless the store has a worse problem
  rolecall.ops.report:
    ready: false
    reason: HookFailed
    message: "{{ store_hook_failures.values() | unique | join(' ') }}"
    requeue_after: 30s
  when: store_hook_failures is defined and store_health.ready

- name: after | Report what blocks the change, unless the store has a worse problem
  rolecall.ops.report:
    ready: false
    reason: "{{ store_hook_block.reason }}"
    message: "{{ store_hook_block.message }}"
    requeue_after: "{{ store_health.requeue_after or store_hook_block.requeue_after }}"
  when: store_hook_block is defined and (store_health.ready or store_health.reason == 'InvalidSpec')
