---
# Runs one after hook from the record. One that does not pass stays there, and the later ones of its name wait for it.
- name: hooks | due | Run the hook, unless an earlier one of its name has failed
  ansible.builtin.include_tasks: run.yml
  when: rolecall_hook.step not in store_hook_failures | default({})
  vars:
    __store_hook: after_{{ rolecall_hook.step }}
    __store_hook_effect: The hook is retried until it passes.

- name: hooks | due | Save the failure, for the status
  ansible.builtin.set_fact:
    store_hook_failures: "{{ store_hook_failures | default({}) | combine({rolecall_hook.step: __store_hook_problem}) }}"
  when: rolecall_hook.step not in store_hook_failures | default({}) and __store_hook_problem is string

- name: hooks | due | Take the hook out of the record
  ansible.builtin.include_tasks: ../remember.yml
  when: rolecall_hook.step not in store_hook_failures | default({})
  vars:
    store_changes: {hooksDue: "{{ store_record | rolecall.ops.hooks_due_without(rolecall_hook) }}"}
