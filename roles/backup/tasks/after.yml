---
# The result is recorded and reported before this runs, so a hook that fails cannot mark a good backup as failed.
- name: after | Run the after_backup hook
  ansible.builtin.include_tasks: "{{ rolecall_hooks.after_backup }}"
  when: rolecall_hooks.after_backup is defined
  vars:
    rolecall_hook: {step: backup, result: "{{ __backup_record.result }}"}

- name: after | Record that the hook has run
  ansible.builtin.import_tasks: remember.yml
  vars:
    __backup_changes: {hookPending: null}

- name: after | Remove hookPending from the status
  rolecall.ops.report:
    status: {hookPending: null}
