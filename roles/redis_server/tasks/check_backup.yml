---
# No pod or PVC is created until every file has been verified, and loaded by the version that the cluster will run.
- name: check_backup | Find the backup
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: source.yml}
  vars:
    backup_wanted: "{{ cr.spec.restoreFrom }}"
    backup_job_name: "{{ cr.metadata.name }}-redis-check"

- name: check_backup | Verify the backup on a scratch server
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: job.yml}
  when: backup_found.source is mapping
  vars:
    backup_job_name: "{{ cr.metadata.name }}-redis-check"
    backup_job:
      purpose: redis-check
      source: "{{ backup_found.source }}"
      found: "{{ backup_found }}"
      cluster: "{{ cr }}"
      server: "{{ redis_server_software }}"
      request:
        checksum: "{{ backup_found.checksum }}"
        databases: "{{ redis_server_databases }}"
        acceptOmissions: "{{ cr.spec.restoreFrom.acceptOmissions | default(false) }}"

- name: check_backup | Wait until the check has succeeded
  when: store_restore_state.phase != 'Succeeded'
  vars:
    store_restore_state: "{{ backup_job_state if backup_found.source else backup_found }}"
  block:
    - name: check_backup | Report what the cluster is waiting for
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: restoring.yml}
    - name: check_backup | Report the phase of the restore
      rolecall.ops.report:
        status:
          restore:
            id: "{{ store_record.id }}"
            phase: "{{ 'Failed' if store_restore_state.phase == 'Failed' else 'Running' }}"
            message: "{{ store_restore_state.message }}"
    - name: check_backup | Have the run end
      ansible.builtin.set_fact:
        redis_server_ends_run: true
    - name: check_backup | Leave this file
      ansible.builtin.meta: end_role

- name: check_backup | Pin this backup, even if a newer one appears
  ansible.builtin.set_fact:
    redis_server_pending_restore:
      source: "{{ backup_found.source | combine({'path': backup_job_state.result.path}) | to_json }}"
      checksum: "{{ backup_job_state.result.checksum or '' }}"
      asked: "{{ cr.spec.restoreFrom | rolecall.ops.source_name }}"

# This ConfigMap has no owner, because it must last as long as the PVCs: it says that their data is incomplete.
- name: check_backup | Mark the restore as in progress
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "{{ cr.metadata.name }}-redis-restore"
        namespace: "{{ cr.metadata.namespace }}"
        labels: "{{ store_labels }}"
        annotations: {rolecall.dev/retain: "true"}
      data: "{{ redis_server_pending_restore }}"
