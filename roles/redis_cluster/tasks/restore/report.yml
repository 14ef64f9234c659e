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
      restore: >-
        {{ __redis_cluster_state.result | default({}) | combine({
             'id': cr.metadata.uid,
             'phase': {'Succeeded': 'Completed', 'Failed': 'Failed'}.get(__redis_cluster_state.phase, 'Running'),
             'message': __redis_cluster_state.message}) }}
