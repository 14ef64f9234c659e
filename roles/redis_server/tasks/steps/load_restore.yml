---
# The cluster has formed like any new one, but its Service selects no pod yet. The keys are copied in one by one, so it
# can have any number of shards.
- name: steps | load_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: load_restore
      reason: Restoring
      message: Copying the keys of the backup into the cluster.
      keeps_view: true
      hooks:
        # For a RedisRestore, the hook has run before the old servers were stopped.
        restore: "{{ [] if 'replacing' in store_record else [{'source': redis_server_pending_restore.asked | default('spec.restoreFrom')}] }}"

- name: steps | load_restore | Copy the keys
  when: store_step_allowed
  block:
    - name: steps | load_restore | Start the restore Job, or read its state
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: job.yml}
      vars:
        backup_job_name: "{{ cr.metadata.name }}-redis-restore"
        backup_job:
          purpose: redis-restore
          source: "{{ redis_server_pending_restore.source | from_json }}"
          cluster: "{{ cr }}"
          server: "{{ redis_server_software }}"
          request: {checksum: "{{ redis_server_pending_restore.checksum or none }}"}

    - name: steps | load_restore | Record the result, so that the restore never runs again
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: backup_job_state.phase == 'Succeeded'
      vars:
        store_changes: "{{ store_record | rolecall.ops.redis_restore_loaded(backup_job_state.result, now().timestamp()) }}"

    - name: steps | load_restore | Save the Job's state, for the status
      ansible.builtin.set_fact:
        redis_server_restore_job: "{{ backup_job_state }}"
