---
# Runs the before or after hook of a scale or an upgrade. If it does not pass, the fact store_hook_block says why.
- name: hooks | edit | Run the hook, unless the change is already blocked
  ansible.builtin.include_tasks: run.yml
  when: store_hook_block is not defined
  vars:
    __store_hook: "{{ __store_hook_timing }}_{{ rolecall_hook.step }}"
    __store_hook_effect: >-
      The hook is retried until it passes.
      {{ 'The change is done.' if __store_hook_timing == 'after'
         else 'The change that autoscaling has chosen waits for it.' if rolecall_hook.step == 'scale' and 'from' in store_record.autoscaling | default({})
         else 'The change waits for it. Fix the cause, or undo your edit of the spec.' }}

- name: hooks | edit | Block the spec change, and retry the hook later
  ansible.builtin.set_fact:
    store_hook_block: {reason: HookFailed, requeue_after: 30s, message: "{{ __store_hook_problem }}"}
  when: store_hook_block is not defined and __store_hook_problem is string

- name: hooks | edit | Note that the hook has passed
  when: store_hook_block is not defined
  block:
    - name: hooks | edit | Record that the operation has begun or ended, so that its hook does not run again
      ansible.builtin.import_tasks: ../remember.yml
      vars:
        __store_step_target: "{{ rolecall_hook.to if __store_hook_timing == 'before' else none }}"
        __store_step_result: "{{ {} if __store_step_target else dict.fromkeys(rolecall_hook.from) | combine(rolecall_hook.to) }}"
        store_changes:
          begun: >-
            {{ store_record.begun | default({}) | combine({rolecall_hook.step: __store_step_target})
               | dict2items | selectattr('value') | items2dict or none }}
          settled: "{{ store_record.settled | combine(__store_step_result) | dict2items | rejectattr('value', 'none') | items2dict }}"

    - name: hooks | edit | Show the operation's progress in the status
      rolecall.ops.report:
        status:
          begun: "{{ {rolecall_hook.step: none} | combine(store_record.begun) if 'begun' in store_record else none }}"
          settled: "{{ dict.fromkeys(rolecall_hook.from) | combine(store_record.settled) }}"
