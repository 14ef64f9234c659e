---
- name: after | Run the after hooks of the operations that have finished
  ansible.builtin.include_tasks: hook.yml
  loop: "{{ cr | rolecall.ops.steps_to_end(store_hook_fields, store_record) if store_health.ready else [] }}"
  loop_control: {loop_var: rolecall_hook}
  vars:
    __store_hook_timing: after

- name: after | Remember the spec that is now fully applied
  when: store_health.ready and store_hook_block is not defined
  vars:
    store_changes: {settled: "{{ cr.spec | rolecall.ops.settled_spec(store_hook_fields) }}"}
  block:
    - name: after | Write it to the record as settled
      ansible.builtin.import_tasks: remember.yml
    - name: after | Show it in the status
      rolecall.ops.report:
        status: "{{ store_changes | combine({'hooksResume': none}) }}"

- name: after | Report what blocks the change, unless the store has a worse problem
  rolecall.ops.report:
    ready: false
    reason: "{{ store_hook_block.reason }}"
    message: "{{ store_hook_block.message }}"
    requeue_after: "{{ store_health.requeue_after or store_hook_block.requeue_after }}"
  when: store_hook_block is defined and (store_health.ready or store_health.reason == 'InvalidSpec')
