---
# Each backup object is taken once. Its Job copies the data, verifies it, publishes it and prunes old backups. See
# docs/operate/backups.md.
- name: Check that this kind of backup has a driver
  ansible.builtin.set_fact:
    __backup_driver: "{{ lookup('rolecall.ops.backup_driver', cr.kind) }}"

- name: Read the backup's record from its annotation
  ansible.builtin.set_fact:
    __backup_record: "{{ cr | rolecall.ops.backup_record }}"

- name: Make sure that the backup PVC is guarded against a drain, even if the store is gone
  ansible.builtin.include_tasks: declare_volume.yml
  when: __backup_claim == __backup_pvc_name and cr.metadata.deletionTimestamp is not defined

- name: Apply the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Search for the data of a completed backup, if its object or its PVC has been re-created
  ansible.builtin.include_tasks: verify.yml
  when: __backup_data.must_search

# This run then reads no pod, so the removal of the Job's pods causes no further runs.
- name: Report the result that is already recorded, and end the run
  ansible.builtin.include_tasks: conclude.yml
  when: __backup_record.result is defined

- name: Read the Job's state
  ansible.builtin.import_tasks: observe_job.yml
  vars:
    backup_job_name: "{{ __backup_own_job }}"

- name: Record and report the result of a finished Job, and end the run
  ansible.builtin.include_tasks: conclude.yml
  when: backup_job_state.phase in ['Succeeded', 'Failed']

# Until its pod has started, the Job is updated from the spec, so that a mistake in the spec can be corrected.
- name: Start the Job
  ansible.builtin.include_tasks: start.yml
  when: backup_job_state.phase != 'Running'

# A restore may be requested while the Job runs. The Job reads this annotation just before it prunes.
- name: Tell the Job which backups it must keep for restores
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ backup_job_state.pod }}"
    definition:
      metadata: {annotations: {rolecall.dev/held: "{{ __backup_held_patterns | to_json }}"}}
  when:
    - backup_job_state.pod | default(none) is string and cr.metadata.labels['rolecall.dev/trigger'] | default('') == 'schedule'
    - backup_job_state.held != __backup_held_patterns

- name: Report progress
  rolecall.ops.report:
    ready: false
    stalled: "{{ backup_job_state.refused is defined }}"
    requeue_after: "{{ backup_job_state.requeue_after | default(omit) }}"
    reason: "{{ 'JobCannotRun' if backup_job_state.stuck else 'BackingUp' }}"
    message: "{{ backup_job_state.message }}"
    status: {phase: "{{ 'Running' if backup_job_state.phase == 'Running' else 'Pending' }}"}
