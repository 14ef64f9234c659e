---
# Runs one hook. An unreachable host or the run's deadline ends the whole run, and no rescue can catch that. If the hook
# ran again in every run, the store would never be healed. So status.hooksResume is 0 while a hook runs, and a run that
# finds it still 0 skips hooks for two minutes.
- name: hook | Skip hooks for two minutes if one aborted the last run
  when: store_hook_block is not defined and __store_hooks_resume_at > now().timestamp()
  vars:
    __store_hooks_resume_at: "{{ cr.status.hooksResume | default(1) or now().timestamp() | int + 120 }}"
  block:
    - name: hook | Save the time at which hooks resume
      rolecall.ops.report:
        status: {hooksResume: "{{ __store_hooks_resume_at }}"}
    - name: hook | Block the spec change until then
      ansible.builtin.set_fact:
        store_hook_block:
          reason: HookFailed
          requeue_after: 30s
          message: >-
            A hook aborted a run, so hooks pause for two minutes and are then tried again. To see the failure, run
            `rolecall status -n {{ cr.metadata.namespace }} {{ cr.kind | lower }}/{{ cr.metadata.name }}`.

- name: hook | Run the hook, unless the change is already blocked
  when: store_hook_block is not defined
  vars:
    __store_hook: "{{ __store_hook_timing }}_{{ rolecall_hook.step }}"
  block:
    - name: hook | Mark the hook as running, in case it aborts the run
      rolecall.ops.report:
        status: {hooksResume: 0}

    - name: hook | Run the hook's tasks
      ansible.builtin.include_tasks: "{{ rolecall_hooks[__store_hook] }}"
      when: __store_hook in rolecall_hooks

    - name: hook | Record that the operation has begun or ended, so that its hook does not run again
      ansible.builtin.import_tasks: remember.yml
      vars:
        __store_step_target: "{{ rolecall_hook.to if __store_hook_timing == 'before' else none }}"
        __store_step_result: "{{ {} if __store_step_target else dict.fromkeys(rolecall_hook.from) | combine(rolecall_hook.to) }}"
        store_changes:
          begun: >-
            {{ store_record.begun | default({}) | combine({rolecall_hook.step: __store_step_target})
               | dict2items | selectattr('value') | items2dict or none }}
          settled: "{{ store_record.settled | combine(__store_step_result) | dict2items | rejectattr('value', 'none') | items2dict }}"

    - name: hook | Show the operation's progress in the status, and clear the running mark
      rolecall.ops.report:
        status:
          begun: "{{ {rolecall_hook.step: none} | combine(store_record.begun) if 'begun' in store_record else none }}"
          settled: "{{ dict.fromkeys(rolecall_hook.from) | combine(store_record.settled) }}"
          hooksResume: null
  rescue:
    - name: hook | Clear the running mark
      rolecall.ops.report:
        status: {hooksResume: null}

    - name: hook | Block the spec change, and retry the hook later
      ansible.builtin.set_fact:
        store_hook_block:
          reason: HookFailed
          requeue_after: 30s
          message: >-
            The hook {{ __store_hook }} failed in '{{ ansible_failed_task.name | default('') }}': {{ __store_hook_error.rstrip('. ') }}.
            The hook is retried until it passes.
            {{ 'The change waits for it. Fix the cause, or undo your edit of the spec.' if __store_hook_timing == 'before' else 'The change is done.' }}
      vars:
        __store_hook_error: >-
          {{ 'its output is hidden by no_log' if ansible_failed_task.no_log | default(false) is truthy
             else ansible_failed_result | rolecall.ops.failure_message }}
