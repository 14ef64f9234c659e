---
# restore/check.yml has settled on a backup before there were claims to write that on.
- name: restore | adopt | Take a restore that has begun into the record  # noqa: var-naming[no-role-prefix] (a fact of the store role)
  ansible.builtin.set_fact:
    store_record: >-
      {{ store_record | rolecall.ops.updated_record({
           'loading': __redis_cluster_restore_note,
           'origin': {'asked': __redis_cluster_restore_note.asked | default(cr.spec.restoreFrom | rolecall.ops.source_name)}}) }}
  when:
    - cr.spec.restoreFrom is defined and __redis_cluster_restore_note is truthy
    - store_claims | length > 0 and store_record.restore.phase | default('') != 'Completed'

- name: restore | adopt | Check the volumes against the record and the spec
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: adopt.yml
  vars:
    store_volume_count: "{{ cr.spec.shards * (cr.spec.replicasPerShard + 1) }}"
    store_has_statefulsets: "{{ __redis_cluster_old_statefulsets | length > 0 }}"
    store_has_secret: "{{ __redis_cluster_stored is truthy }}"

- name: restore | adopt | Start no server meanwhile
  ansible.builtin.meta: end_role
  when: store_fatal_error is mapping
