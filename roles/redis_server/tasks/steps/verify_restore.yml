---
# Loads every file of a RedisRestore's backup into a scratch server of the version in the spec. The store is not touched.
# Sets redis_server_verified once the restore can begin. redis_server_is_down says that clients are known not to be served.
- name: steps | verify_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: verify_restore
      message: Verifying the backup of a RedisRestore.
      heals: true
      keeps_view: true

- name: steps | verify_restore | Verify the backup
  when: store_step_allowed
  vars:
    __redis_server_request: "{{ redis_restore.request }}"
    __redis_server_is_permitted: "{{ redis_server_is_down or __redis_server_request.spec.force }}"
    backup_job_name: "{{ __redis_server_request.job }}"
  block:
    - name: steps | verify_restore | Find the backup
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: source.yml}
      vars:
        backup_wanted: "{{ __redis_server_request.spec }}"

    - name: steps | verify_restore | Start the Job, or read its state
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: job.yml}
      when: __redis_server_is_permitted and backup_found.source is mapping
      vars:
        backup_job:
          purpose: redis-check
          source: "{{ backup_found.source }}"
          found: "{{ backup_found }}"
          metadata: "{{ __redis_server_request.spec.inheritedMetadata | default({}) }}"
          cluster: "{{ cr }}"
          server: "{{ redis_server_software }}"
          request:
            checksum: "{{ backup_found.checksum }}"
            databases: "{{ redis_server_databases }}"
            acceptOmissions: "{{ __redis_server_request.spec.acceptOmissions | default(false) }}"

    - name: steps | verify_restore | Work out whether the restore can begin, must wait or has failed
      ansible.builtin.set_fact:
        __redis_server_check: "{{ __redis_server_request | rolecall.ops.redis_restore_check(__redis_server_facts) }}"
      vars:
        __redis_server_facts:
          is_down: "{{ redis_server_is_down }}"
          found: "{{ backup_found }}"
          job: "{{ backup_job_state }}"
          # New servers would follow an import. With a restoreFrom that the volumes did not come from, none would start.
          other_source: "{{ 'importFrom' if 'importFrom' in cr.spec else 'restoreFrom' if store_restore_mismatch | default(none) is string else none }}"
          backups: >-
            {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind='RedisBackup', namespace=cr.metadata.namespace)
               if backup_job_state.phase == 'Succeeded' else [] }}

    - name: steps | verify_restore | End a restore that has failed, so that it does not run unexpectedly later
      when: __redis_server_check.phase == 'Failed'
      block:
        - name: steps | verify_restore | Record the failure
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
          vars:
            store_changes: "{{ store_record | rolecall.ops.restore_entered(__redis_server_failed, now().timestamp()) }}"
            __redis_server_failed:
              id: "{{ __redis_server_request.id }}"
              uid: "{{ __redis_server_request.uid }}"
              phase: Failed
              message: "{{ __redis_server_check.message }}"

        - name: steps | verify_restore | Delete the Job
          ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}

    - name: steps | verify_restore | Pin this backup, even if a newer one appears
      ansible.builtin.set_fact:
        redis_server_verified: "{{ __redis_server_check.verified }}"
      when: __redis_server_check.verified is mapping

    - name: steps | verify_restore | Look again soon if no watched object would show the change
      ansible.builtin.set_fact:
        store_timers: "{{ store_timers + [5] }}"
      when: __redis_server_check.polls

    - name: steps | verify_restore | Report the restore in status
      rolecall.ops.report:
        status:
          restore:
            id: "{{ __redis_server_request.id }}"
            phase: "{{ __redis_server_check.phase }}"
            message: "{{ __redis_server_check.message }}"
            location: null
            keys: null
            keepOldVolumes: null
