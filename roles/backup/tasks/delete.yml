---
# The policy is read here, at the last moment.
- name: delete | Delete the data
  when: cr.spec.deletionPolicy == 'Delete' and cr.status.source is defined
  vars:
    backup_job_name: "{{ __backup_own_job }}-delete"
  block:
    - name: delete | Run a Job for it
      ansible.builtin.import_tasks: job.yml
      vars:
        backup_job:
          purpose: delete
          source: "{{ cr.status.source }}"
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
