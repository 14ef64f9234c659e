---
- name: restore | wait | Fail if the restore has failed in this run
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: raise_failures.yml}
  when: store_failures is defined

- name: restore | wait | Report that the cluster is waiting for its data
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: restoring.yml}
  vars:
    store_restore_state: >-
      {{ __mysql_restore_state | default({'phase': 'Skipped', 'message': 'The step that restores the data has not run.', 'requeue_after': '15s'}) }}

- name: restore | wait | End the run
  ansible.builtin.meta: end_role
