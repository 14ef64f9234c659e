---
# Publishes store_restore_state, the `phase` and `message` of store_restore_request, while the old data is still in place.
- name: note_restore | Record a failure, so that this restore does not run unexpectedly later
  ansible.builtin.include_tasks: remember.yml
  when: store_restore_request.uid is defined and store_restore_state.phase == 'Failed'
  vars:
    store_changes: "{{ store_record | rolecall.ops.restore_entered(__store_failed_restore, now().timestamp()) }}"
    __store_failed_restore:
      id: "{{ store_restore_request.id }}"
      uid: "{{ store_restore_request.uid }}"
      phase: Failed
      message: "{{ store_restore_state.message }}"

- name: note_restore | Report the restore in status
  rolecall.ops.report:
    status:
      restore:
        id: "{{ store_restore_request.id }}"
        phase: "{{ 'Failed' if store_restore_state.phase == 'Failed' else 'Running' }}"
        message: "{{ store_restore_state.message }}"
        location: null
        keys: null
        keepOldVolumes: null
