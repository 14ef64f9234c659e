---
# A backup is taken once. Its Job streams the data, verifies it, publishes it and prunes: see docs/operate/backups.md.
- name: Read what is remembered about this backup
  ansible.builtin.set_fact:
    __backup_record: "{{ cr | rolecall.ops.backup_record }}"

- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Check that the data of a backup that was created again has not been deleted
  ansible.builtin.include_tasks: verify.yml
  when:
    - cr.spec.deletionPolicy == 'Delete' and __backup_record.result.phase | default('') == 'Completed'
    - cr.metadata.uid not in [__backup_record.id, __backup_record.searchedBy | default('')]

- name: Look at the Job
  ansible.builtin.import_tasks: observe_job.yml
  vars:
    backup_job_name: "{{ __backup_own_job }}"

- name: Report a backup that has ended
  ansible.builtin.include_tasks: conclude.yml
  when: __backup_record.result is defined or backup_job_state.phase in ['Succeeded', 'Failed']

# Until its pod has started, the Job follows the spec, so that a mistake there can be corrected.
- name: Start the Job
  ansible.builtin.include_tasks: start.yml
  when: backup_job_state.phase != 'Running'

# A restore may be asked for while the Job runs. The Job reads this annotation when it comes to prune.
- name: Tell the Job which backups restores need
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ backup_job_state.pod }}"
    definition:
      metadata: {annotations: {rolecall.dev/held: "{{ __backup_held | to_json }}"}}
  when:
    - backup_job_state.pod | default(none) is string and cr.metadata.labels['rolecall.dev/trigger'] | default('') == 'schedule'
    - backup_job_state.held != __backup_held

- name: Report progress
  rolecall.ops.report:
    ready: false
    reason: "{{ 'JobCannotRun' if backup_job_state.stuck else 'BackingUp' }}"
    message: "{{ backup_job_state.message }}"
    status: {phase: "{{ 'Running' if backup_job_state.phase == 'Running' else 'Pending' }}"}
