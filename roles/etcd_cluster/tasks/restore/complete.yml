---
- name: restore | complete | Delete the volumes that this restore replaced
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item.metadata.name }}"
  loop: "{{ __etcd_cluster_all_claims | rolecall.ops.etcd_claims('replaced') }}"
  loop_control: {label: "{{ item.metadata.name }}"}
  when: not store_record.restore.keepOldVolumes and item.metadata.labels['rolecall.dev/restore'] == store_record.restore.id

- name: restore | complete | Record it
  rolecall.ops.event:
    reason: Restored
    message: Restored {{ store_record.restore['keys'] }} keys from {{ store_record.restore.location }}.

- name: restore | complete | Enter it in the record
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: remember.yml
  vars:
    store_changes: >-
      {{ store_record | rolecall.ops.etcd_restore_entered(store_record.restore | combine({'phase': 'Completed'}), now().timestamp()) }}

- name: restore | complete | Report it
  rolecall.ops.report:
    status:
      restore: "{{ store_record.restore }}"
