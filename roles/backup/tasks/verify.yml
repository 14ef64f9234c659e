---
# Under deletionPolicy Delete, the object that this record was copied from may have taken the data along.
- name: verify | Run a Job that looks for the data
  ansible.builtin.import_tasks: job.yml
  vars:
    backup_job_name: "{{ __backup_own_job }}-find"
    backup_job:
      purpose: find
      source: "{{ __backup_record.result.source }}"
      cluster: >-
        {{ query('kubernetes.core.k8s', kind=__backup_store | capitalize ~ 'Cluster', resource_name=cr.spec.cluster, **__backup_api)
           | first | default({}) }}
      request: {backup: "{{ __backup_identity }}"}

- name: verify | Wait for it
  when: backup_job_state.phase != 'Succeeded'
  block:
    - name: verify | Say so
      rolecall.ops.report:
        ready: false
        stalled: "{{ backup_job_state.phase == 'Failed' }}"
        reason: "{{ 'JobCannotRun' if backup_job_state.stuck or backup_job_state.phase == 'Failed' else 'BackingUp' }}"
        message: "Checking that the data still exists. {{ backup_job_state.message }}"
    - name: verify | End the run
      ansible.builtin.meta: end_role

- name: verify | Note what it has found
  ansible.builtin.import_tasks: remember.yml
  vars:
    __backup_is_there: "{{ backup_job_state.result.path | default('') == __backup_record.result.source.path }}"
    __backup_gone: {phase: Failed, failure: "Its data was deleted with an earlier object of this name. For a new backup, use a new name."}
    __backup_changes:
      searchedBy: "{{ cr.metadata.uid }}"
      result: "{{ __backup_record.result if __backup_is_there else __backup_gone }}"
