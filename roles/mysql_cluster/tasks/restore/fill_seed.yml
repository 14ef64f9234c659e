---
- name: restore | fill_seed | Find the backup
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: source.yml}
  vars:
    backup_wanted: "{{ mysql_restore.request.spec }}"

- name: restore | fill_seed | Create the seed
  ansible.builtin.include_tasks: create_seed.yml
  when: __mysql_may_restore and backup_found.source is mapping and mysql_restore.seed is none

- name: restore | fill_seed | Load the backup onto the seed
  when: __mysql_may_restore and backup_found.source is mapping and mysql_restore.seed is mapping
  block:
    - name: restore | fill_seed | Start the Job, or read its state
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: job.yml}
      vars:
        backup_job:
          purpose: mysql-restore
          source: "{{ backup_found.source }}"
          found: "{{ backup_found }}"
          metadata: "{{ mysql_restore.request.spec.inheritedMetadata | default({}) }}"
          cluster: "{{ cr }}"
          server: {engine: mysql, version: "{{ cr.spec.version }}", image: "{{ mysql_cluster_image }}"}
          pvc: "{{ mysql_restore.seed.name }}"
          request:
            checksum: "{{ backup_found.checksum }}"
            database: "{{ mysql_restore.request.spec.database | default(none) }}"
            seed: "{{ mysql_restore.seed.uid }}"  # so that a Job which has filled an earlier PVC of this name is replaced

    # An earlier Job has filled the volume, but its result is lost or the spec has changed since.
    - name: restore | fill_seed | Start again on a new PVC
      when: backup_job_state.phase == 'Failed' and backup_job_state.message is search('already holds restored data')
      block:
        - name: restore | fill_seed | Delete the old seed
          ansible.builtin.include_tasks: drop_seed.yml
          vars:
            __mysql_stale_seed: {pvc: "{{ mysql_restore.seed.name }}", job: "{{ mysql_restore.request.job }}"}

        - name: restore | fill_seed | Treat the Job as ending, and not as failed  # noqa: var-naming[no-role-prefix] (a fact of the backup role)
          ansible.builtin.set_fact:
            backup_job_state: {phase: Ending, message: The Job is being replaced.}

- name: restore | fill_seed | Work out whether the restore can be committed, must wait or has failed
  ansible.builtin.set_fact:
    __mysql_restore_state: "{{ mysql_restore.request | rolecall.ops.mysql_restore_state(__mysql_facts) }}"
  vars:
    __mysql_facts:
      is_down: "{{ __mysql_is_down }}"
      found: "{{ backup_found }}"
      job: "{{ backup_job_state }}"
      # New servers would follow an import. With a restoreFrom that the volumes did not come from, none would start.
      other_source: "{{ 'importFrom' if 'importFrom' in cr.spec else 'restoreFrom' if store_restore_mismatch | default(none) is string else none }}"
      backups: >-
        {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind='MySQLBackup', namespace=cr.metadata.namespace)
           if backup_job_state.phase == 'Succeeded' else [] }}

- name: restore | fill_seed | Write the new record onto the seed, after which the restore cannot be cancelled
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ mysql_restore.seed.name }}"
    definition:
      metadata:
        uid: "{{ mysql_restore.seed.uid }}"
        annotations: >-
          {{ store_record | rolecall.ops.mysql_restored_record(mysql_restore, backup_job_state.result, cr.spec.version, now().timestamp())
             | rolecall.ops.record_annotation }}
  when: __mysql_restore_state.phase == 'Succeeded'

- name: restore | fill_seed | Report the restore in status, and record a failure
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: note_restore.yml}
  vars:
    store_restore_request: "{{ mysql_restore.request }}"
    store_restore_state: "{{ __mysql_restore_state }}"
