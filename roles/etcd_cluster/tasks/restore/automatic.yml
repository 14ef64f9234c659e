---
- name: restore | automatic | Find the latest backup with this cluster ID
  ansible.builtin.set_fact:
    __etcd_cluster_last_backup: >-
      {{ query('kubernetes.core.k8s', kind='EtcdBackup', **__etcd_cluster_rolecall_api)
         | rolecall.ops.etcd_last_backup(__etcd_cluster_name, __etcd_cluster_k8s_state.cluster_id) }}

# There is one automatic restore for each cluster ID, so a person must take over if it fails. The old PVCs are kept,
# because a surviving one may have later writes.
- name: restore | automatic | Request a restore of that backup
  when: __etcd_cluster_last_backup is mapping and __etcd_cluster_automatic_restore_name not in __etcd_cluster_restores | map(attribute='metadata.name')
  vars:
    __etcd_cluster_automatic_restore_name: "{{ __etcd_cluster_name }}-automatic-{{ __etcd_cluster_k8s_state.cluster_id }}"
  block:
    - name: restore | automatic | Create an EtcdRestore
      kubernetes.core.k8s:
        definition:
          apiVersion: rolecall.dev/v1alpha1
          kind: EtcdRestore
          metadata: {name: "{{ __etcd_cluster_automatic_restore_name }}", namespace: "{{ __etcd_cluster_namespace }}"}
          spec: {cluster: "{{ __etcd_cluster_name }}", backup: "{{ __etcd_cluster_last_backup.name }}", keepOldVolumes: true}
    - name: restore | automatic | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: RestoringAutomatically
        message: Too few volumes are left for a quorum. Restoring the backup {{ __etcd_cluster_last_backup.name }}; later writes are lost.
