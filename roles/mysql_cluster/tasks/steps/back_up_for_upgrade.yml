---
- name: steps | back_up_for_upgrade | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: back_up_for_upgrade
      reason: Upgrading
      message: Taking a backup before the upgrade to {{ cr.spec.version }}.

- name: steps | back_up_for_upgrade | Take the backup
  when: store_step_allowed
  block:
    - name: steps | back_up_for_upgrade | Record its name
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: store_record.upgrade.backup is not defined
      vars:
        store_changes:
          upgrade: {backup: "{{ cr.metadata.name }}-before-{{ cr.spec.version }}-{{ now(utc=true, fmt='%Y%m%d-%H%M%S') }}"}

    - name: steps | back_up_for_upgrade | Create a MySQLBackup that is verified by a test restore
      kubernetes.core.k8s:
        definition:
          apiVersion: "{{ cr.apiVersion }}"
          kind: MySQLBackup
          metadata:
            name: "{{ store_record.upgrade.backup }}"
            namespace: "{{ cr.metadata.namespace }}"
            labels: >-
              {{ store_labels | combine({'app.kubernetes.io/component': 'backup',
                   'rolecall.dev/cluster-uid': store_record.id, 'rolecall.dev/trigger': 'upgrade'}) }}
            annotations: {rolecall.dev/retain: "true"}
          spec: {cluster: "{{ cr.metadata.name }}", prove: true}
