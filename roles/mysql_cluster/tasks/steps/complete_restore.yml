---
# Ends a restore whose cluster is healthy, and deletes the old volumes unless keepOldVolumes is set.
- name: steps | complete_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: complete_restore
      message: Completing the restore, and deleting the old volumes.
      destructive: true
      heals: true
      keeps_view: true

- name: steps | complete_restore | Complete the restore
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: complete_restore.yml}
  when: store_step_allowed
  vars:
    store_restored_unit: rows
