---
# The result is in the report first, so that a hook which fails cannot make a good backup look bad.
- name: after | Note that the hook is owed
  rolecall.ops.report:
    status: {hookPending: true}

- name: after | Run the team's tasks
  ansible.builtin.include_tasks: "{{ rolecall_hooks.after_backup }}"
  when: rolecall_hooks.after_backup is defined
  vars:
    rolecall_hook: {step: backup, result: "{{ __backup_result }}"}

- name: after | Note that it has run
  rolecall.ops.report:
    status: {hookPending: null}
