---
# Creates the EtcdBackup that an upgrade waits for. plugins/plugin_utils/etcd/upgrade_phases.py has the phases.
- name: steps | back_up_for_upgrade | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: back_up_for_upgrade
      message: Taking the backup {{ etcd.upgrade.backup }} for the upgrade.
      keeps_view: true

- name: steps | back_up_for_upgrade | Take the backup
  when: store_step_allowed
  block:
    - name: steps | back_up_for_upgrade | Create an EtcdBackup that is verified by a test restore
      kubernetes.core.k8s:
        definition:
          apiVersion: rolecall.dev/v1alpha1
          kind: EtcdBackup
          metadata:
            name: "{{ etcd.upgrade.backup }}"
            namespace: "{{ cr.metadata.namespace }}"
            labels: >-
              {{ store_labels | combine({'app.kubernetes.io/component': 'backup',
                   'rolecall.dev/cluster-uid': store_record.id, 'rolecall.dev/trigger': 'upgrade'}) }}
            annotations: {rolecall.dev/retain: "true"}
          spec: {cluster: "{{ cr.metadata.name }}", prove: true}
