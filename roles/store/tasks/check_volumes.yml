---
# The resource may be newer than its PVCs, if a person, a backup tool or GitOps has re-created it.
- name: check_volumes | Check whether the volumes came from spec.restoreFrom
  ansible.builtin.set_fact:
    store_restore_mismatch: "{{ store_record | rolecall.ops.restore_mismatch(cr, store_pvcs, __store_named_backups) }}"
  vars:
    __store_named_backups: >-
      {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind=lookup('rolecall.ops.backup_driver', cr.kind).kinds.backup,
               namespace=cr.metadata.namespace, resource_name=cr.spec.restoreFrom.backup)
         if cr.spec.restoreFrom.backup is defined and (not store_has_statefulsets or store_record | rolecall.ops.restore_mismatch(cr, store_pvcs, []))
         else [] }}

- name: check_volumes | Check whether a store with no StatefulSets may start on these volumes
  ansible.builtin.set_fact:
    store_start_blocker: "{{ none if store_has_statefulsets else store_record | rolecall.ops.start_blocker(cr, store_pvcs, __store_facts) }}"
    store_warnings: "{{ store_warnings | default([]) + ([store_restore_mismatch] if store_restore_mismatch else []) }}"
  vars:
    __store_facts:
      volumes: "{{ store_volume_count }}"
      has_secret: "{{ store_has_secret }}"
      may_restore: "{{ store_may_restore | default(false) }}"
      mismatch: "{{ store_restore_mismatch }}"
      now: "{{ now().timestamp() }}"

- name: check_volumes | Remove the store's labels from the backup PVC
  when: cr.metadata.annotations['rolecall.dev/record'] is not defined
  block:
    - name: check_volumes | Relabel the backup PVC
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: relabel_volume.yml
  rescue:
    - name: check_volumes | Continue, and fail at the end of the run
      ansible.builtin.import_tasks: defer_failure.yml

# With NotRestored, the record describes volumes that the user did not ask for. It is not copied to the resource, so the
# restore can begin once those volumes are deleted.
- name: check_volumes | Write the record wherever it is missing
  ansible.builtin.import_tasks: try_to_remember.yml
  when: store_start_blocker.reason | default('') != 'NotRestored'

- name: check_volumes | Copy the last restore from the record into the status
  rolecall.ops.report:
    status: {restore: "{{ store_record.restore }}"}
  when: store_record.restore is defined and cr.status.restore is not defined and store_start_blocker is none

- name: check_volumes | Report why no server is started
  rolecall.ops.report:
    ready: false
    stalled: "{{ store_start_blocker.stalled }}"
    reason: "{{ store_start_blocker.reason }}"
    message: "{{ store_start_blocker.message }}"
    requeue_after: "{{ store_start_blocker.requeue_after or omit }}"
    conditions: [{type: Available, status: false, reason: "{{ store_start_blocker.reason }}", message: No server is running.}]
    # Clear these fields. Otherwise a record that a person removes on purpose would be rebuilt from them.
    status: "{{ dict.fromkeys(['formed', 'clusterId', 'dataVersion', 'revisionFloor', 'restore', 'settled', 'begun']) }}"
  when: store_start_blocker is mapping
