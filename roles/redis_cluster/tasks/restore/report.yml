---
- name: restore | report | Say what the cluster waits for
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: restoring.yml
  vars:
    store_restore_state: "{{ __redis_cluster_state }}"

- name: restore | report | Say how far the restore has come
  rolecall.ops.report:
    status:
      restore:
        id: "{{ store_record.id }}"
        phase: "{{ 'Failed' if __redis_cluster_state.phase == 'Failed' else 'Running' }}"
        message: "{{ __redis_cluster_state.message }}"
