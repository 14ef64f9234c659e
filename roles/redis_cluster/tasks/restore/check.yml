---
# No pod or PVC is created until every file has been verified, and loaded by the version that the cluster will run.
- name: restore | check | Find the backup
  ansible.builtin.include_role:
    name: rolecall.ops.backup
    tasks_from: source.yml
  vars:
    backup_wanted: "{{ cr.spec.restoreFrom }}"
    backup_job_name: "{{ __redis_cluster_name }}-redis-check"

- name: restore | check | Verify the backup on a scratch server
  ansible.builtin.include_role:
    name: rolecall.ops.backup
    tasks_from: job.yml
  when: backup_found.source is mapping
  vars:
    backup_job_name: "{{ __redis_cluster_name }}-redis-check"
    backup_job:
      purpose: redis-check
      source: "{{ backup_found.source }}"
      found: "{{ backup_found }}"
      cluster: "{{ cr }}"
      server: "{{ __redis_cluster_server }}"
      request:
        checksum: "{{ backup_found.checksum }}"
        acceptOmissions: "{{ cr.spec.restoreFrom.acceptOmissions | default(false) }}"

- name: restore | check | Wait until the check has succeeded
  when: __redis_cluster_restore_state.phase != 'Succeeded'
  vars:
    __redis_cluster_restore_state: "{{ backup_job_state if backup_found.source else backup_found }}"
  block:
    - name: restore | check | Report the progress
      ansible.builtin.import_tasks: report.yml
    - name: restore | check | End the run
      ansible.builtin.meta: end_role

- name: restore | check | Pin this backup, even if a newer one appears
  ansible.builtin.set_fact:
    __redis_cluster_pending_restore:
      source: "{{ backup_found.source | combine({'path': backup_job_state.result.path}) | to_json }}"
      checksum: "{{ backup_job_state.result.checksum or '' }}"
      asked: "{{ cr.spec.restoreFrom | rolecall.ops.source_name }}"

# This ConfigMap has no owner, because it must last as long as the PVCs: it says that their data is incomplete.
- name: restore | check | Mark the restore as in progress
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "{{ __redis_cluster_name }}-redis-restore"
        namespace: "{{ __redis_cluster_namespace }}"
        labels: "{{ __redis_cluster_labels }}"
        annotations: {rolecall.dev/retain: "true"}
      data: "{{ __redis_cluster_pending_restore }}"
