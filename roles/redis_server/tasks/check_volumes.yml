---
# check_backup.yml chose a backup before there were PVCs to store the record on, so the choice is in a ConfigMap.
- name: check_volumes | Copy a restore in progress into the record
  ansible.builtin.set_fact:
    store_record: >-
      {{ store_record | rolecall.ops.updated_record({
           'loading': redis_server_restore_marker,
           'origin': {'asked': redis_server_restore_marker.asked | default(cr.spec.restoreFrom | rolecall.ops.source_name)}}) }}
    redis_server_pending_restore: "{{ redis_server_restore_marker }}"
  when:
    - cr.spec.restoreFrom is defined and redis_server_restore_marker is truthy
    - store_pvcs | length > 0 and store_record.restore.phase | default('') != 'Completed'

- name: check_volumes | Check the PVCs against the record and the spec
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_volumes.yml}
  vars:
    store_volume_count: "{{ redis_server_shape[0] * redis_server_shape[1] }}"
    store_has_statefulsets: "{{ store_exists }}"
    store_has_secret: "{{ store_system_secret is truthy }}"

- name: check_volumes | Have the run end if the check did not pass
  ansible.builtin.set_fact:
    redis_server_ends_run: true
  when: store_start_blocker is mapping

- name: check_volumes | Carry out a RedisRestore although no PVC is left
  ansible.builtin.include_tasks: restore/without_volumes.yml
  when: store_start_blocker.reason | default('') == 'VolumesMissing' and redis_restore.request is mapping
