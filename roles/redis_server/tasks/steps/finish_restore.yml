---
# The next run opens the Services.
- name: steps | finish_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: finish_restore
      reason: Restoring
      message: Ending the restore, and letting clients in.
      destructive: "{{ redis.restore == 'abandoned' }}"
      keeps_view: true

- name: steps | finish_restore | End the restore
  when: store_step_allowed
  block:
    - name: steps | finish_restore | Delete the Jobs
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}
      loop: [check, restore]
      loop_control: {loop_var: __redis_server_job}
      vars:
        backup_job_name: "{{ cr.metadata.name }}-redis-{{ __redis_server_job }}"

    - name: steps | finish_restore | Delete the ConfigMap that marks the restore as in progress
      kubernetes.core.k8s:
        state: absent
        kind: ConfigMap
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ cr.metadata.name }}-redis-restore"

    - name: steps | finish_restore | Warn if the restore was abandoned
      rolecall.ops.event:
        type: Warning
        reason: RestoreAbandoned
        message: spec.restoreFrom was removed before the restore had finished. Clients are let in, and keys may be missing.
      when: redis.restore == 'abandoned' and 'loading' in store_record

    - name: steps | finish_restore | Leave the old PVCs of a RedisRestore with a record of their own data
      when: store_outgoing_pvcs | length > 0
      block:
        - name: steps | finish_restore | Write that record
          kubernetes.core.k8s:
            state: patched
            kind: PersistentVolumeClaim
            namespace: "{{ cr.metadata.namespace }}"
            name: "{{ item }}"
            definition:
              metadata: {annotations: "{{ store_record | rolecall.ops.redis_replaced_record | rolecall.ops.record_annotation }}"}
          loop: "{{ store_outgoing_pvcs | map(attribute='metadata.name') }}"
        - name: steps | finish_restore | Write no other record to them
          ansible.builtin.set_fact:
            store_outgoing_pvcs: []

    - name: steps | finish_restore | Record that clients may connect and backups may start
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes:
          loading: null
          replacing: null
          origin: "{{ store_record.origin | default(none) if redis.restore == 'loaded' else none }}"
