---
# The cluster's own role does the work, in roles/etcd_cluster/tasks/restore/, so that two runs never change one cluster.
- name: Read the cluster, and any later restore of it
  ansible.builtin.set_fact:
    __etcd_restore_status: >-
      {{ cr | rolecall.ops.etcd_restore_status([], []) if cr.status.phase | default('') in ['Completed', 'Failed']
         else cr | rolecall.ops.etcd_restore_status(
           query('kubernetes.core.k8s', kind='EtcdCluster', resource_name=cr.spec.cluster, **__etcd_restore_api),
           query('kubernetes.core.k8s', kind='EtcdRestore', **__etcd_restore_api)) }}
  vars:
    __etcd_restore_api: {api_version: "{{ cr.apiVersion }}", namespace: "{{ cr.metadata.namespace }}"}

- name: Report how far it has come
  rolecall.ops.report:
    ready: "{{ __etcd_restore_status.phase == 'Completed' }}"
    stalled: "{{ __etcd_restore_status.phase == 'Failed' or __etcd_restore_status.message is match('spec.cluster') }}"
    reason: "{{ {'Completed': 'Completed', 'Failed': 'RestoreFailed'}.get(__etcd_restore_status.phase, 'Restoring') }}"
    message: "{{ __etcd_restore_status.message }}"
    status: "{{ __etcd_restore_status }}"
