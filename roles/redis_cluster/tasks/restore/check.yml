---
# No pod or volume is made before every file has been verified, and loaded by the version that the cluster will run.
- name: restore | check | Find the backup
  ansible.builtin.include_role:
    name: rolecall.ops.backup
    tasks_from: source.yml
  vars:
    backup_wanted: "{{ cr.spec.restoreFrom }}"
    backup_job_name: "{{ __redis_cluster_name }}-redis-check"

- name: restore | check | Try it on a scratch server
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

- name: restore | check | Wait for that
  when: __redis_cluster_state.phase != 'Succeeded'
  vars:
    __redis_cluster_state: "{{ backup_job_state if backup_found.source else backup_found }}"
  block:
    - name: restore | check | Report it
      ansible.builtin.import_tasks: report.yml
    - name: restore | check | End the run
      ansible.builtin.meta: end_role

- name: restore | check | Settle on this very backup, even if a later one appears
  ansible.builtin.set_fact:
    __redis_cluster_unrestored:
      source: "{{ backup_found.source | combine({'path': backup_job_state.result.path}) | to_json }}"
      checksum: "{{ backup_job_state.result.checksum or '' }}"
      asked: "{{ cr.spec.restoreFrom | rolecall.ops.source_name }}"

# It has no owner, since it says something about the volumes: that they do not have all of the data yet.
- name: restore | check | Note that, until the keys are in
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "{{ __redis_cluster_name }}-redis-restore"
        namespace: "{{ __redis_cluster_namespace }}"
        labels: "{{ __redis_cluster_labels }}"
        annotations: {rolecall.dev/retain: "true"}
      data: "{{ __redis_cluster_unrestored }}"
