---
# The policy is read here, at the last moment.
- name: delete | Delete the data
  when: cr.spec.deletionPolicy == 'Delete' and __backup_record.result.source is defined
  vars:
    backup_job_name: "{{ __backup_own_job }}-delete"
  block:
    - name: delete | See whether a restore in this namespace needs it
      ansible.builtin.set_fact:
        __backup_is_held: "{{ __backup_record.result.location | rolecall.ops.is_held(__backup_held) }}"
        backup_job_state: {phase: Waiting, stuck: false, message: A restore needs this backup. Its data is deleted when that has ended.}

    - name: delete | Run a Job for it, which waits while a restore in another namespace reads it
      ansible.builtin.import_tasks: job.yml
      when: not __backup_is_held
      vars:
        backup_job:
          purpose: delete
          source: "{{ __backup_record.result.source }}"
          cluster: >-
            {{ query('kubernetes.core.k8s', kind=__backup_store | capitalize ~ 'Cluster', resource_name=cr.spec.cluster, **__backup_api)
               | first | default({}) }}
          request: {backup: "{{ __backup_identity }}"}

    - name: delete | Hold the object until that is done
      rolecall.ops.report:
        ready: false
        stalled: "{{ backup_job_state.phase == 'Failed' or backup_job_state.stuck }}"
        reason: DeletingData
        message: "{{ backup_job_state.message }} To leave the data, set spec.deletionPolicy to Retain."
      when: backup_job_state.phase != 'Succeeded' and not __backup_namespace_is_going

    - name: delete | Delete the Job, which has no owner
      ansible.builtin.import_tasks: remove_job.yml
      when: backup_job_state.phase == 'Succeeded'
  rescue:
    - name: delete | Leave the data if the namespace is going, since no Job can start there
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"
      when: not __backup_namespace_is_going

- name: delete | End the run
  ansible.builtin.meta: end_role
