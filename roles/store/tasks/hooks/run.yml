---
# Runs the hook that __store_hook names, and sets the fact __store_hook_problem to why it has not passed, or to null.
#
# An unreachable host or the run's deadline ends the whole run, and no rescue can catch that. If the hook ran again in
# every run, the store would never be healed. So status.hooksResume is 0 while a hook runs, and a run that finds it
# still 0 skips hooks for two minutes.
- name: hooks | run | Check whether hooks are paused because one has aborted a run
  ansible.builtin.set_fact:
    __store_hook_problem: null
    __store_hooks_paused: "{{ cr.status.hooksResume | default(1) == 0 or cr.status.hooksResume | default(1) > now().timestamp() }}"

- name: hooks | run | Skip the hook during the pause
  when: __store_hooks_paused
  block:
    - name: hooks | run | Save the time at which hooks resume
      rolecall.ops.report:
        status: {hooksResume: "{{ cr.status.hooksResume or now().timestamp() | int + 120 }}"}
    - name: hooks | run | Say why the hook has not run
      ansible.builtin.set_fact:
        __store_hook_problem: >-
          A hook aborted a run, so hooks pause for two minutes and are then tried again. To see the failure, run
          `rolecall status -n {{ cr.metadata.namespace }} {{ cr.kind | lower }}/{{ cr.metadata.name }}`.

- name: hooks | run | Run the hook
  when: not __store_hooks_paused
  block:
    - name: hooks | run | Mark the hook as running, in case it aborts the run
      rolecall.ops.report:
        status: {hooksResume: 0}

    - name: hooks | run | Run the hook's tasks
      ansible.builtin.include_tasks: "{{ rolecall_hooks[__store_hook] }}"
      when: __store_hook in rolecall_hooks

    - name: hooks | run | Clear the running mark
      rolecall.ops.report:
        status: {hooksResume: null}
  rescue:
    - name: hooks | run | Clear the running mark after a failure
      rolecall.ops.report:
        status: {hooksResume: null}

    - name: hooks | run | Say why the hook has failed
      ansible.builtin.set_fact:
        __store_hook_problem: >-
          The hook {{ __store_hook }} failed in '{{ ansible_failed_task.name | default(ansible_failed_task.action, true) }}':
          {{ __store_hook_error.rstrip('. ') }}.
          {{ __store_hook_effect }}
      vars:
        __store_hook_error: >-
          {{ 'its output is hidden by no_log' if ansible_failed_task.no_log | default(false) is truthy
             else ansible_failed_result | rolecall.ops.failure_message }}

    # The Ready condition may have a worse problem to show.
    - name: hooks | run | Emit an Event for the failure
      rolecall.ops.event:
        type: Warning
        reason: HookFailed
        message: "{{ __store_hook_problem }}"
