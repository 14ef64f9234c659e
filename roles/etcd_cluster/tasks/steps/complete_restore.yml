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
  when: store_step_allowed
  block:
    - name: steps | complete_restore | Delete the PVCs that this restore replaced
      kubernetes.core.k8s:
        state: absent
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.metadata.name }}"
      loop: "{{ store_all_pvcs | rolecall.ops.etcd_pvcs('replaced') }}"
      loop_control: {label: "{{ item.metadata.name }}"}
      when: not store_record.restore.keepOldVolumes and item.metadata.labels['rolecall.dev/restore'] == store_record.restore.id

    - name: steps | complete_restore | Emit an Event
      rolecall.ops.event:
        reason: Restored
        message: Restored {{ store_record.restore['keys'] }} keys from {{ store_record.restore.location }}.

    - name: steps | complete_restore | Mark the restore as Completed in the record
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes: >-
          {{ store_record | rolecall.ops.restore_entered(store_record.restore | combine({'phase': 'Completed'}), now().timestamp()) }}

    - name: steps | complete_restore | Report the restore in status
      rolecall.ops.report:
        status:
          restore: "{{ store_record.restore }}"
