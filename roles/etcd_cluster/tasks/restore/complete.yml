---
- name: restore | complete | Delete the volumes that this restore replaced
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item.metadata.name }}"
  loop: "{{ __etcd_cluster_all_claims | rolecall.ops.etcd_claims('replaced') }}"
  loop_control: {label: "{{ item.metadata.name }}"}
  when: not cr.status.restore.keepOldVolumes and item.metadata.labels['rolecall.dev/restore'] == cr.status.restore.id

- name: restore | complete | Record it
  rolecall.ops.event:
    reason: Restored
    message: Restored {{ cr.status.restore['keys'] }} keys from {{ cr.status.restore.location }}.

- name: restore | complete | Report it
  rolecall.ops.report:
    status:
      restore: "{{ cr.status.restore | combine({'phase': 'Completed'}) }}"
