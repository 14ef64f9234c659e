---
# Creates an EtcdRestore of the latest backup. There is one for each cluster ID, so a person must take over if it fails.
# The old PVCs are kept, because a surviving one may have later writes.
- name: steps | request_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: request_restore
      message: Requesting a restore of the latest backup.
      destructive: true
      heals: true
      keeps_view: true

- name: steps | request_restore | Request the restore
  when: store_step_allowed
  block:
    - name: steps | request_restore | Find the latest backup with this cluster ID
      ansible.builtin.set_fact:
        __etcd_cluster_last_backup: >-
          {{ query('kubernetes.core.k8s', kind='EtcdBackup', **__etcd_cluster_rolecall_api)
             | rolecall.ops.etcd_last_backup(cr.metadata.name, __etcd_cluster_k8s.cluster_id) }}

    - name: steps | request_restore | Request a restore of that backup, once
      when: __etcd_cluster_last_backup is mapping and __etcd_cluster_restore_name not in __etcd_cluster_restores | map(attribute='metadata.name')
      vars:
        __etcd_cluster_restore_name: "{{ cr.metadata.name }}-automatic-{{ __etcd_cluster_k8s.cluster_id }}"
      block:
        - name: steps | request_restore | Create an EtcdRestore
          kubernetes.core.k8s:
            definition:
              apiVersion: rolecall.dev/v1alpha1
              kind: EtcdRestore
              metadata: {name: "{{ __etcd_cluster_restore_name }}", namespace: "{{ cr.metadata.namespace }}"}
              spec: {cluster: "{{ cr.metadata.name }}", backup: "{{ __etcd_cluster_last_backup.name }}", keepOldVolumes: true}
        - name: steps | request_restore | Emit an Event
          rolecall.ops.event:
            type: Warning
            reason: RestoringAutomatically
            message: Too few volumes are left for a quorum. Restoring the backup {{ __etcd_cluster_last_backup.name }}; later writes are lost.
