---
# check_backup.yml chose a backup before there were PVCs to store the record on, so the choice is in a ConfigMap.
- name: check_volumes | Copy a restore in progress into the record
  ansible.builtin.set_fact:
    store_record: >-
      {{ store_record | rolecall.ops.updated_record({
           'loading': __redis_cluster_restore_marker,
           'origin': {'asked': __redis_cluster_restore_marker.asked | default(cr.spec.restoreFrom | rolecall.ops.source_name)}}) }}
    __redis_cluster_pending_restore: "{{ __redis_cluster_restore_marker }}"
  when:
    - cr.spec.restoreFrom is defined and __redis_cluster_restore_marker is truthy
    - store_pvcs | length > 0 and store_record.restore.phase | default('') != 'Completed'

- name: check_volumes | Check the PVCs against the record and the spec
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_volumes.yml}
  vars:
    store_volume_count: "{{ cr.spec.shards * (cr.spec.replicasPerShard + 1) }}"
    store_has_statefulsets: "{{ store_exists }}"
    store_has_secret: "{{ store_system_secret is truthy }}"

- name: check_volumes | End the run without starting a server if the check did not pass
  ansible.builtin.meta: end_role
  when: store_start_blocker is mapping
