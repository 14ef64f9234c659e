---
# The cluster has formed as any new one does, and its Service sends it no client. So any number of shards will do.
- name: restore | load | Copy the keys into a healthy cluster
  when: __redis_cluster_restoring and cr.status.restore.phase | default('') != 'Completed'
  vars:
    __redis_cluster_is_whole: "{{ __redis_cluster_health.reason in ['Healthy', 'PartlyApplied'] }}"
    __redis_cluster_state: "{{ backup_job_state }}"
  block:
    - name: restore | load | Run the Job
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: job.yml
      when: __redis_cluster_is_whole
      vars:
        backup_job_name: "{{ __redis_cluster_name }}-redis-restore"
        backup_job:
          purpose: redis-restore
          source: "{{ __redis_cluster_unrestored.source | from_json }}"
          cluster: "{{ cr }}"
          server: "{{ __redis_cluster_server }}"
          request: {checksum: "{{ __redis_cluster_unrestored.checksum or none }}"}

    - name: restore | load | Report it
      ansible.builtin.import_tasks: report.yml
      when: __redis_cluster_is_whole

    - name: restore | load | Until then, keep the cluster's own verdict
      rolecall.ops.report:
        conditions: [{type: Available, status: false, reason: Restoring, message: The data has not been restored yet.}]
      when: not __redis_cluster_is_whole

# Only once status has the result, or restoreFrom was removed. From here on, nothing restores again.
- name: restore | load | End the restore
  when: not __redis_cluster_restoring or cr.status.restore.phase | default('') == 'Completed'
  block:
    - name: restore | load | Delete the Jobs
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: remove_job.yml
      loop: [check, restore]
      loop_control: {loop_var: __redis_cluster_job}
      vars:
        backup_job_name: "{{ __redis_cluster_name }}-redis-{{ __redis_cluster_job }}"

    - name: restore | load | Delete the note that keeps clients out
      kubernetes.core.k8s:
        state: absent
        kind: ConfigMap
        namespace: "{{ __redis_cluster_namespace }}"
        name: "{{ __redis_cluster_name }}-redis-restore"

    - name: restore | load | Come back to open the Service
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: restoring.yml
      vars:
        store_restore_state: {phase: Succeeded, message: Letting clients in.}
