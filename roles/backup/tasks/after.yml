---
# The result is in the record and the report first, so that a hook which fails cannot make a good backup look bad.
- name: after | Run the team's tasks
  ansible.builtin.include_tasks: "{{ rolecall_hooks.after_backup }}"
  when: rolecall_hooks.after_backup is defined
  vars:
    rolecall_hook: {step: backup, result: "{{ __backup_record.result }}"}

- name: after | Note that it has run
  ansible.builtin.import_tasks: remember.yml
  vars:
    __backup_changes: {hookPending: null}

- name: after | Report that
  rolecall.ops.report:
    status: {hookPending: null}
