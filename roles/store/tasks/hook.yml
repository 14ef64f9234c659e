---
# No rescue catches a host that cannot be reached, or the run's deadline. Without a pause, nothing would be healed.
- name: hook | Hold the store for a while, if a hook has cut the last run short
  when: store_hold is not defined and __store_resumes > now().timestamp()
  vars:
    __store_resumes: "{{ cr.status.hooksResume | default(1) or now().timestamp() | int + 120 }}"
  block:
    - name: hook | Note until when
      rolecall.ops.report:
        status: {hooksResume: "{{ __store_resumes }}"}
    - name: hook | Say why
      ansible.builtin.set_fact:
        store_hold: {reason: HookFailed, requeue_after: 30s, message: A hook has cut a run short; rolecall status shows that failure.}

- name: hook | Run it, unless an earlier one holds the store
  when: store_hold is not defined
  vars:
    __store_hook: "{{ __store_moment }}_{{ rolecall_hook.step }}"
  block:
    - name: hook | Leave word, in case the run ends here
      rolecall.ops.report:
        status: {hooksResume: 0}

    - name: hook | Run the team's tasks
      ansible.builtin.include_tasks: "{{ rolecall_hooks[__store_hook] }}"
      when: __store_hook in rolecall_hooks

    - name: hook | Note that the step has begun, or has ended
      ansible.builtin.set_fact:
        __store_begun: "{{ __store_begun | default(cr.status.begun | default({})) | combine({rolecall_hook.step: __store_goal}) }}"
        __store_settled: "{{ __store_settled | default(cr.status.settled) | combine(__store_reached) }}"
      vars:
        __store_goal: "{{ rolecall_hook.to if __store_moment == 'before' else none }}"
        __store_reached: "{{ {} if __store_goal else dict.fromkeys(rolecall_hook.from) | combine(rolecall_hook.to) }}"

    - name: hook | Keep that in status, so that it does not run again
      rolecall.ops.report:
        status:
          begun: "{{ __store_begun if __store_begun.values() is any else none }}"
          settled: "{{ __store_settled }}"
          hooksResume: null
  rescue:
    - name: hook | Take that word back
      rolecall.ops.report:
        status: {hooksResume: null}

    - name: hook | Hold the store, and try again later
      ansible.builtin.set_fact:
        store_hold:
          reason: HookFailed
          requeue_after: 30s
          message: >-
            The hook {{ __store_hook }} failed in '{{ ansible_failed_task.name | default('') }}':
            {{ 'its output is hidden by no_log' if ansible_failed_task.no_log | default(false) is truthy
               else ansible_failed_result.msg | default('it gave no message') }}
