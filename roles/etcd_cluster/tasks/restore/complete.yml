---
- name: restore | complete | Delete the PVCs that this restore replaced
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item.metadata.name }}"
  loop: "{{ __etcd_cluster_all_pvcs | rolecall.ops.etcd_pvcs('replaced') }}"
  loop_control: {label: "{{ item.metadata.name }}"}
  when: not store_record.restore.keepOldVolumes and item.metadata.labels['rolecall.dev/restore'] == store_record.restore.id

- name: restore | complete | Emit an Event
  rolecall.ops.event:
    reason: Restored
    message: Restored {{ store_record.restore['keys'] }} keys from {{ store_record.restore.location }}.

- name: restore | complete | Mark the restore as Completed in the record
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: remember.yml
  vars:
    store_changes: >-
      {{ store_record | rolecall.ops.etcd_restore_entered(store_record.restore | combine({'phase': 'Completed'}), now().timestamp()) }}

- name: restore | complete | Report the restore in status
  rolecall.ops.report:
    status:
      restore: "{{ store_record.restore }}"
