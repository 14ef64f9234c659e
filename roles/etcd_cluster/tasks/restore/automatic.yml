---
- name: restore | automatic | Find the last backup of this very cluster
  ansible.builtin.set_fact:
    __etcd_cluster_usable: >-
      {{ query('kubernetes.core.k8s', kind='EtcdBackup', **__etcd_cluster_own_kinds)
         | rolecall.ops.etcd_last_backup(__etcd_cluster_name, __etcd_cluster_roster.cluster_id) }}

# One for each cluster ID, so one that fails is left to a person. A volume that survived may have later writes.
- name: restore | automatic | Ask for the last one
  when: __etcd_cluster_usable is string and __etcd_cluster_automatic not in __etcd_cluster_restores | map(attribute='metadata.name')
  vars:
    __etcd_cluster_automatic: "{{ __etcd_cluster_name }}-automatic-{{ __etcd_cluster_roster.cluster_id }}"
  block:
    - name: restore | automatic | Create an EtcdRestore
      kubernetes.core.k8s:
        definition:
          apiVersion: rolecall.dev/v1alpha1
          kind: EtcdRestore
          metadata: {name: "{{ __etcd_cluster_automatic }}", namespace: "{{ __etcd_cluster_namespace }}"}
          spec: {cluster: "{{ __etcd_cluster_name }}", backup: "{{ __etcd_cluster_usable }}", keepOldVolumes: true}
    - name: restore | automatic | Record it
      rolecall.ops.event:
        type: Warning
        reason: RestoringAutomatically
        message: Too few volumes are left for a quorum. Restoring {{ __etcd_cluster_usable }}; later writes are lost.
