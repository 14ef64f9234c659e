---
# Runs the oldest after_stalled hook that is due. This comes first in a run and needs only the resource, so it also works
# for a store whose runs fail or end early.
- name: hooks | stalled | Find the hooks that are due
  ansible.builtin.set_fact:
    __store_stalled: "{{ cr | rolecall.ops.stalled_hooks }}"

- name: hooks | stalled | Save them, in case the hook fails or aborts the run
  rolecall.ops.report:
    status: {stalledHook: "{{ __store_stalled }}"}

- name: hooks | stalled | Run the hook
  ansible.builtin.include_tasks: run.yml
  vars:
    rolecall_hook: "{{ __store_stalled.due[0] }}"
    __store_hook: after_stalled
    __store_hook_effect: The hook is retried until it passes.

- name: hooks | stalled | Save the failure, for the status
  ansible.builtin.set_fact:
    store_hook_failures: {stalled: "{{ __store_hook_problem }}"}
  when: __store_hook_problem is string

- name: hooks | stalled | Note that the hook has passed
  rolecall.ops.report:
    status: {stalledHook: "{{ __store_stalled | combine({'due': __store_stalled.due[1:] or none}) }}"}
  when: __store_hook_problem is none
