---
# A backup is taken once. Its Job streams the data, verifies it, publishes it and prunes: see docs/backups.md.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Look at the Job
  ansible.builtin.import_tasks: observe_job.yml
  vars:
    backup_job_name: "{{ __backup_own_job }}"

- name: Report a backup that has ended
  ansible.builtin.include_tasks: conclude.yml
  when: cr.status.phase | default('') in ['Completed', 'Failed'] or backup_job_state.phase in ['Succeeded', 'Failed']

# Until its pod has started, the Job follows the spec, so that a mistake there can be corrected.
- name: Start the Job
  ansible.builtin.include_tasks: start.yml
  when: backup_job_state.phase != 'Running'

- name: Report progress
  rolecall.ops.report:
    ready: false
    reason: "{{ 'JobCannotRun' if backup_job_state.stuck else 'BackingUp' }}"
    message: "{{ backup_job_state.message }}"
    status: {phase: "{{ 'Running' if backup_job_state.phase == 'Running' else 'Pending' }}"}
