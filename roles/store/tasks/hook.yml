---
# No rescue catches a host that cannot be reached, or the run's deadline. Without a pause, nothing would be healed.
- name: hook | Hold the store for a while, if a hook has cut the last run short
  when: store_hook_block is not defined and __store_resumes > now().timestamp()
  vars:
    __store_resumes: "{{ cr.status.hooksResume | default(1) or now().timestamp() | int + 120 }}"
  block:
    - name: hook | Note until when
      rolecall.ops.report:
        status: {hooksResume: "{{ __store_resumes }}"}
    - name: hook | Say why
      ansible.builtin.set_fact:
        store_hook_block: {reason: HookFailed, requeue_after: 30s, message: A hook has cut a run short; rolecall status shows that failure.}

- name: hook | Run it, unless an earlier one holds the store
  when: store_hook_block is not defined
  vars:
    __store_hook: "{{ __store_moment }}_{{ rolecall_hook.step }}"
  block:
    - name: hook | Leave word, in case the run ends here
      rolecall.ops.report:
        status: {hooksResume: 0}

    - name: hook | Run the team's tasks
      ansible.builtin.include_tasks: "{{ rolecall_hooks[__store_hook] }}"
      when: __store_hook in rolecall_hooks

    - name: hook | Keep in the record that the step has begun or ended, so that its hook does not run again
      ansible.builtin.import_tasks: remember.yml
      vars:
        __store_goal: "{{ rolecall_hook.to if __store_moment == 'before' else none }}"
        __store_reached: "{{ {} if __store_goal else dict.fromkeys(rolecall_hook.from) | combine(rolecall_hook.to) }}"
        store_changes:
          begun: >-
            {{ store_record.begun | default({}) | combine({rolecall_hook.step: __store_goal})
               | dict2items | selectattr('value') | items2dict or none }}
          settled: "{{ store_record.settled | combine(__store_reached) | dict2items | rejectattr('value', 'none') | items2dict }}"

    - name: hook | Report that
      rolecall.ops.report:
        status:
          begun: "{{ {rolecall_hook.step: none} | combine(store_record.begun) if 'begun' in store_record else none }}"
          settled: "{{ dict.fromkeys(rolecall_hook.from) | combine(store_record.settled) }}"
          hooksResume: null
  rescue:
    - name: hook | Take that word back
      rolecall.ops.report:
        status: {hooksResume: null}

    - name: hook | Hold the store, and try again later
      ansible.builtin.set_fact:
        store_hook_block:
          reason: HookFailed
          requeue_after: 30s
          message: >-
            The hook {{ __store_hook }} failed in '{{ ansible_failed_task.name | default('') }}':
            {{ 'its output is hidden by no_log' if ansible_failed_task.no_log | default(false) is truthy
               else ansible_failed_result.msg | default('it gave no message') }}
