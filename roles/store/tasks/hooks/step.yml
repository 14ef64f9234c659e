---
# Runs one before hook of the step that is about to act. If it does not pass, it holds the step. A step that heals is
# never held, so its hook gets one try. A restore is held all the same, because a hook may have to stop its clients.
- name: hooks | step | Keep the hook in the record while its step goes on
  ansible.builtin.set_fact:
    __store_hooks_asked: "{{ __store_hooks_asked | default([]) + [rolecall_hook] }}"
    __store_hook_is_due: "{{ __store_hold is none and rolecall_hook not in store_record.hooksPassed | default([]) }}"
    __store_hook_may_hold: "{{ not store_step.heals | default(false) or rolecall_hook.step == 'restore' }}"

- name: hooks | step | Run the hook, unless it has passed or the step is already held
  ansible.builtin.include_tasks: run.yml
  when: __store_hook_is_due
  vars:
    __store_hook: before_{{ rolecall_hook.step }}
    __store_hook_effect: "{{ 'The hook is retried until it passes.' if __store_hook_may_hold else 'Healing goes on without it.' }}"

- name: hooks | step | Hold the step, and retry the hook later
  ansible.builtin.set_fact:
    __store_hold: {reason: HookFailed, message: "{{ __store_hook_problem }}"}
    store_timers: "{{ store_timers + [30] }}"
  when: __store_hook_is_due and __store_hook_may_hold and __store_hook_problem is string

- name: hooks | step | Record that the hook has run, because a step may take many runs
  ansible.builtin.include_tasks: ../try_to_remember.yml
  when: __store_hook_is_due and __store_hold is none
  vars:
    store_changes: {hooksPassed: "{{ store_record.hooksPassed | default([]) | union([rolecall_hook]) }}"}
