---
- name: conclude | Write the result into the record, so that the backup is never taken again
  when: __backup_record.result is not defined or (cr.metadata.annotations['rolecall.dev/record'] | default('')) != __backup_wanted_annotation
  vars:
    __backup_wanted_annotation: "{{ (__backup_record | rolecall.ops.record_annotation)['rolecall.dev/record'] }}"
    __backup_outcome: "{{ {} if 'result' in __backup_record else backup_job_state | rolecall.ops.backup_outcome }}"
    __backup_hook_pending: "{{ __backup_outcome is truthy and 'foundAs' not in __backup_outcome and rolecall_hooks.after_backup is defined }}"
    __backup_changes: >-
      {{ __backup_outcome | combine({'hookPending': true} if __backup_hook_pending else {},
                                    {'searchedAt': __backup_now} if 'foundAs' in __backup_outcome else {}) }}
  block:
    - name: conclude | Remove the store's labels from the backup PVC
      ansible.builtin.import_tasks: relabel_volume.yml
    - name: conclude | Write the record
      ansible.builtin.import_tasks: remember.yml
    - name: conclude | Make sure that the backup PVC is guarded, even if the store was deleted or paused meanwhile
      ansible.builtin.include_tasks: declare_volume.yml
      when: __backup_claim == __backup_pvc_name

# A failed Job is kept for a day, so that its logs can be read.
- name: conclude | Delete the finished Jobs, whose pods would keep the PVC in use
  ansible.builtin.include_tasks: remove_job.yml
  loop: >-
    {{ query('rolecall.ops.objects', __backup_own_job, __backup_own_job ~ '-find', api_version='batch/v1', kind='Job',
             namespace=cr.metadata.namespace) | flatten(1) | rejectattr('metadata.deletionTimestamp', 'defined') | list }}
  loop_control: {loop_var: __backup_ended_job, label: "{{ __backup_ended_job.metadata.name }}"}
  when: __backup_record.result.phase == 'Completed' or __backup_ended_job.status.failed | default(0) == 0
  vars:
    backup_job_name: "{{ __backup_ended_job.metadata.name }}"

- name: conclude | Report the result
  rolecall.ops.report:
    ready: "{{ __backup_result.phase == 'Completed' }}"
    stalled: "{{ __backup_result.phase == 'Failed' }}"
    reason: "{{ 'Completed' if __backup_result.phase == 'Completed' else 'BackupFailed' }}"
    message: >-
      {{ __backup_result.failure if __backup_result.phase == 'Failed'
         else 'The backup is at ' ~ __backup_result.location if 'foundAs' not in __backup_record
         else 'A backup of this name was already taken at ' ~ __backup_result.time ~ ', and is at ' ~ __backup_result.location
              ~ '. For a new backup, use a new name.' }}
    requeue_after: "{{ __backup_guard_requeue or omit }}"
    status: "{{ __backup_result | combine({'hookPending': __backup_record.hookPending | default(none)}) }}"
  vars:
    __backup_result: "{{ __backup_record.result }}"

- name: conclude | Report that the data is gone
  rolecall.ops.report:
    stalled: true
    reason: DataMissing
    message: "{{ __backup_data.problem }}"
    requeue_after: "{{ __backup_guard_requeue or omit }}"
  when: __backup_data.problem is string

- name: conclude | Run the after_backup hook if it has not run yet
  ansible.builtin.include_tasks: after.yml
  when: __backup_record.hookPending is defined

- name: conclude | End the run
  ansible.builtin.meta: end_role
