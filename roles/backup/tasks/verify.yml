---
# With deletionPolicy Delete, deleting an earlier object of this name may have deleted the data. And a new PVC may be empty.
- name: verify | Run a Job that searches for the data
  ansible.builtin.import_tasks: job.yml
  vars:
    backup_job_name: "{{ __backup_own_job }}-find"
    backup_job:
      purpose: find
      source: "{{ __backup_record.result.source }}"
      cluster: "{{ __backup_last_store }}"
      request: {backup: "{{ __backup_identity }}"}

- name: verify | Wait for the search to finish
  when: backup_job_state.phase != 'Succeeded'
  block:
    - name: verify | Report that the search has not finished
      rolecall.ops.report:
        ready: false
        stalled: "{{ backup_job_state.phase == 'Failed' or backup_job_state.refused is defined }}"
        requeue_after: "{{ __backup_guard_requeue or backup_job_state.requeue_after | default(omit) }}"
        reason: "{{ 'JobCannotRun' if backup_job_state.stuck or backup_job_state.phase == 'Failed' else 'SearchingForData' }}"
        message: "Checking that the data still exists. {{ backup_job_state.message }}"
    - name: verify | End the run
      ansible.builtin.meta: end_role

- name: verify | Work out whether the data still exists
  ansible.builtin.set_fact:
    __backup_search_result:
      searchedBy: "{{ cr.metadata.uid }}"
      searchedAt: "{{ __backup_now }}"
      missing: "{{ none if __backup_data_exists else cr.metadata.annotations['rolecall.dev/reconcile'] | default('') }}"
      result: "{{ __backup_data_deleted_result if __backup_data.is_recreated and not __backup_data_exists else __backup_record.result }}"
  vars:
    __backup_data_exists: "{{ backup_job_state.result.path | default('') == __backup_record.result.source.path }}"
    __backup_data_deleted_result: {phase: Failed, failure: "Its data was deleted with an earlier object of this name. For a new backup, use a new name."}

- name: verify | Record that
  ansible.builtin.import_tasks: remember.yml
  vars:
    __backup_changes: "{{ __backup_search_result }}"
