---
# The cluster has formed like any new one, but its Service selects no pod yet. The keys are copied in one by one, so it
# can have any number of shards.
- name: restore | load | Copy the keys into a healthy cluster
  vars:
    # This is not the block's condition, because Ansible would test that again between changing the record and writing
    # it.
    __redis_cluster_is_loading: "{{ __redis_cluster_restoring and store_record.restore.phase | default('') != 'Completed' }}"
    __redis_cluster_is_healthy: "{{ __redis_cluster_health.reason in ['Healthy', 'PartlyApplied'] }}"
    __redis_cluster_restore_state: "{{ backup_job_state }}"
  block:
    - name: restore | load | Run the restore Job
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: job.yml
      when: __redis_cluster_is_loading and __redis_cluster_is_healthy
      vars:
        backup_job_name: "{{ __redis_cluster_name }}-redis-restore"
        backup_job:
          purpose: redis-restore
          source: "{{ __redis_cluster_pending_restore.source | from_json }}"
          cluster: "{{ cr }}"
          server: "{{ __redis_cluster_server }}"
          request: {checksum: "{{ __redis_cluster_pending_restore.checksum or none }}"}

    - name: restore | load | Record the result, so that the restore never runs again
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: remember.yml
      when: __redis_cluster_is_loading and __redis_cluster_is_healthy and backup_job_state.phase == 'Succeeded'
      vars:
        __redis_cluster_result: "{{ backup_job_state.result }}"
        store_changes:
          ancestors: "{{ __redis_cluster_result.ancestors | default(none) }}"
          origin: "{{ store_record.origin | combine({'location': __redis_cluster_result.location}) }}"
          restore:
            id: "{{ store_record.id }}"
            phase: Completed
            message: The data is restored.
            location: "{{ __redis_cluster_result.location }}"
            keys: "{{ __redis_cluster_result['keys'] }}"

    - name: restore | load | Report the progress
      ansible.builtin.import_tasks: report.yml
      when: __redis_cluster_is_loading and __redis_cluster_is_healthy

    - name: restore | load | While the cluster is not healthy, keep its Ready condition and report it as unavailable
      rolecall.ops.report:
        conditions: [{type: Available, status: false, reason: Restoring, message: The data has not been restored yet.}]
      when: __redis_cluster_is_loading and not __redis_cluster_is_healthy

# This happens only once the record has the result, or spec.restoreFrom was removed.
- name: restore | load | End the restore
  when: not __redis_cluster_restoring or store_record.restore.phase | default('') == 'Completed'
  block:
    - name: restore | load | Delete the Jobs
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: remove_job.yml
      loop: [check, restore]
      loop_control: {loop_var: __redis_cluster_job}
      vars:
        backup_job_name: "{{ __redis_cluster_name }}-redis-{{ __redis_cluster_job }}"

    - name: restore | load | Delete the ConfigMap that marks the restore as in progress
      kubernetes.core.k8s:
        state: absent
        kind: ConfigMap
        namespace: "{{ __redis_cluster_namespace }}"
        name: "{{ __redis_cluster_name }}-redis-restore"

    - name: restore | load | Warn if the restore was abandoned
      rolecall.ops.event:
        type: Warning
        reason: RestoreAbandoned
        message: spec.restoreFrom was removed before the restore had finished. Clients are let in, and keys may be missing.
      when: store_record.restore.phase | default('') != 'Completed' and 'loading' in store_record

    - name: restore | load | Record that clients may connect and backups may start
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: remember.yml
      vars:
        store_changes:
          loading: null
          origin: "{{ store_record.origin | default(none) if store_record.restore.phase | default('') == 'Completed' else none }}"

    - name: restore | load | Report the result
      rolecall.ops.report:
        status: {restore: "{{ store_record.restore | default(none) }}"}

    - name: restore | load | Schedule a run to open the Service
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: restoring.yml
      vars:
        store_restore_state: {phase: Succeeded, message: Letting clients in.}
