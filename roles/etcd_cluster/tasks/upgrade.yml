---
# plugins/plugin_utils/etcd/upgrade_phases.py has the phases. The restarts themselves are the usual steps.
- name: upgrade | Create an EtcdBackup that is verified by a test restore
  kubernetes.core.k8s:
    definition:
      apiVersion: rolecall.dev/v1alpha1
      kind: EtcdBackup
      metadata:
        name: "{{ __etcd_cluster_upgrade.backup }}"
        namespace: "{{ __etcd_cluster_namespace }}"
        labels: >-
          {{ __etcd_cluster_labels | combine({'app.kubernetes.io/component': 'backup',
               'rolecall.dev/cluster-uid': store_record.id, 'rolecall.dev/trigger': 'upgrade'}) }}
        annotations: {rolecall.dev/retain: "true"}
      spec: {cluster: "{{ __etcd_cluster_name }}", prove: true}
  when: __etcd_cluster_upgrade.backup is string

- name: upgrade | Emit an Event for the new phase
  rolecall.ops.event:
    type: "{{ __etcd_cluster_upgrade.event.type }}"
    reason: "{{ __etcd_cluster_upgrade.event.reason }}"
    message: "{{ __etcd_cluster_upgrade.event.message }}"
  when: __etcd_cluster_upgrade.event is mapping
