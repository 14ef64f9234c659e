---
- name: conclude | Take the result from the Job, unless status has it already
  ansible.builtin.set_fact:
    __backup_result: >-
      {{ cr.status | dict2items | rejectattr('key', 'in', ['conditions', 'observedGeneration']) | items2dict if __backup_recorded
         else backup_job_state.result | combine({'phase': 'Completed', 'source': backup_job_state.source})
         if backup_job_state.phase == 'Succeeded' else {'phase': 'Failed', 'failure': backup_job_state.message} }}
    __backup_was_recorded: "{{ __backup_recorded }}"
  vars:
    __backup_recorded: "{{ cr.status.phase | default('') in ['Completed', 'Failed'] }}"

# Not before status has its result. A failed one stays for a day, for its logs.
- name: conclude | Delete the Job, whose pod would keep the volume in use
  ansible.builtin.include_tasks: remove_job.yml
  when: __backup_was_recorded and __backup_result.phase == 'Completed' and backup_job_state.phase not in ['Absent', 'Ending']
  vars:
    backup_job_name: "{{ __backup_own_job }}"

- name: conclude | Report the result
  rolecall.ops.report:
    ready: "{{ __backup_result.phase == 'Completed' and __backup_was_recorded }}"  # by then nothing is left to do
    stalled: "{{ __backup_result.phase == 'Failed' }}"
    reason: "{{ 'Completed' if __backup_result.phase == 'Completed' else 'BackupFailed' }}"
    message: "{{ __backup_result.failure | default('It is at ' ~ __backup_result.location | default('')) }}"
    status: "{{ __backup_result }}"
    requeue_after: "{{ '10ms' if __backup_result.phase == 'Completed' and not __backup_was_recorded else omit }}"

- name: conclude | Run the team's hook, once
  ansible.builtin.include_tasks: after.yml
  when: cr.status.hookPending is defined or (not __backup_was_recorded and rolecall_hooks.after_backup is defined)

- name: conclude | End the run
  ansible.builtin.meta: end_role
