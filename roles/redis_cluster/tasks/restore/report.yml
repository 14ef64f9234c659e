---
- name: restore | report | Report what the cluster is waiting for
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: restoring.yml
  vars:
    store_restore_state: "{{ __redis_cluster_restore_state }}"

- name: restore | report | Report the phase of the restore
  rolecall.ops.report:
    status:
      restore:
        id: "{{ store_record.id }}"
        phase: "{{ 'Failed' if __redis_cluster_restore_state.phase == 'Failed' else 'Running' }}"
        message: "{{ __redis_cluster_restore_state.message }}"
