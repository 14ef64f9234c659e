---
# deletionPolicy is read only now, so a change that is made just before the deletion still counts.
- name: delete | Delete the backup's data
  when: cr.spec.deletionPolicy == 'Delete' and __backup_record.result.source is defined
  vars:
    backup_job_name: "{{ __backup_own_job }}-delete"
  block:
    - name: delete | Check whether a restore in this namespace needs the backup
      ansible.builtin.set_fact:
        __backup_is_held: "{{ __backup_record.result.location | rolecall.ops.is_held(__backup_held_patterns) }}"
        backup_job_state: {phase: Waiting, stuck: false, message: A restore needs this backup. Its data is deleted when the restore has ended.}

    - name: delete | Run the deletion Job, which waits while a restore in another namespace reads the backup
      ansible.builtin.import_tasks: job.yml
      when: not __backup_is_held
      vars:
        backup_job:
          purpose: delete
          source: "{{ __backup_record.result.source }}"
          cluster: "{{ __backup_last_store }}"
          request: {backup: "{{ __backup_identity }}"}

    - name: delete | Keep the finalizer until the data is deleted
      rolecall.ops.report:
        ready: false
        stalled: "{{ backup_job_state.phase == 'Failed' or backup_job_state.stuck }}"
        requeue_after: "{{ backup_job_state.requeue_after | default('1m') }}"  # the Namespace is not watched
        reason: DeletingData
        message: >-
          {{ 'The data cannot be deleted, because PVC ' ~ __backup_claim ~ ' does not exist.' if __backup_claim and not __backup_claims
             else backup_job_state.message }} To delete only this object and keep the data, set spec.deletionPolicy to Retain.
      when: backup_job_state.phase != 'Succeeded' and not __backup_namespace_is_terminating

    - name: delete | Warn about the data that the storage keeps
      rolecall.ops.event:
        type: Warning
        reason: VersionsRetained
        message: "{{ __backup_record.result.location }} is deleted. {{ backup_job_state.result.note }}"
      when: backup_job_state.result.note is defined

    - name: delete | Delete the Job, which has no owner
      ansible.builtin.import_tasks: remove_job.yml
      when: backup_job_state.phase == 'Succeeded'
  rescue:
    - name: delete | Fail, unless the namespace is terminating and no Job can start in it
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"
      when: not __backup_namespace_is_terminating

- name: delete | End the run
  ansible.builtin.meta: end_role
