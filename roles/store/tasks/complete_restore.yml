---
# Call this once the store of a restore that is Growing is healthy.
- name: complete_restore | Delete the PVCs that this restore replaced
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item.metadata.name }}"
  loop: "{{ store_all_pvcs }}"
  loop_control: {label: "{{ item.metadata.name }}"}
  when:
    - not store_record.restore.keepOldVolumes and item.metadata.labels['app.kubernetes.io/component'] == 'replaced'
    - item.metadata.labels['rolecall.dev/restore'] | default('') == store_record.restore.id

- name: complete_restore | Emit an Event
  rolecall.ops.event:
    reason: Restored
    message: Restored {{ store_record.restore['keys'] }} {{ store_restored_unit | default('keys') }} from {{ store_record.restore.location }}.

- name: complete_restore | Mark the restore as Completed in the record
  ansible.builtin.include_tasks: remember.yml
  vars:
    store_changes: "{{ store_record | rolecall.ops.restore_entered(store_record.restore | combine({'phase': 'Completed'}), now().timestamp()) }}"

- name: complete_restore | Report the restore in status
  rolecall.ops.report:
    status:
      restore: "{{ store_record.restore }}"
