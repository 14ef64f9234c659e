---
- name: schedule | Clear the backup status if the spec has no backup section
  rolecall.ops.report:
    status: {backup: null}
    conditions: [{type: BackupHealthy, status: Absent, reason: NoBackups}]
  when: cr.spec.backup is not defined

- name: schedule | Follow the schedule
  when: cr.spec.backup is defined
  block:
    - name: schedule | Read the store's record, from its PVCs if the resource does not have it yet
      ansible.builtin.set_fact:
        __backup_store_record: >-
          {{ cr | rolecall.ops.store_record([] if cr.metadata.annotations['rolecall.dev/record'] is defined else query(
               'kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, label_selector=__backup_servers_query)) }}
      vars:
        __backup_servers_query: >-
          {{ (__backup_labels | combine({'app.kubernetes.io/component': 'server'})).items() | map('join', '=') | join(',') }}

    - name: schedule | Work out which backup is due and which have expired
      ansible.builtin.set_fact:
        __backup_plan: >-
          {% set recent = query('kubernetes.core.k8s', label_selector=__backup_of_store ~ ',!rolecall.dev/has-newer', **__backup_kind)
          %}{{ cr | rolecall.ops.backup_schedule(
               query('kubernetes.core.k8s', label_selector=__backup_of_store, **__backup_kind) if cr | rolecall.ops.must_read_all_backups(recent) else recent,
               'formed' in __backup_store_record and 'loading' not in __backup_store_record, now().timestamp()) }}
      vars:
        __backup_kind: "{{ __backup_api | combine({'kind': __backup_driver.kinds.backup}) }}"
        __backup_of_store: rolecall.dev/cluster-uid={{ __backup_store_record.id }}

    - name: schedule | Create the backup that is due, with no owner so that it outlives the cluster
      kubernetes.core.k8s:
        definition:
          apiVersion: rolecall.dev/v1alpha1
          kind: "{{ __backup_driver.kinds.backup }}"
          metadata:
            name: "{{ __backup_plan.due.name }}"
            namespace: "{{ cr.metadata.namespace }}"
            labels: "{{ __backup_labels | combine({'rolecall.dev/cluster-uid': __backup_store_record.id, 'rolecall.dev/trigger': 'schedule'}) }}"
            annotations: {rolecall.dev/retain: "true", rolecall.dev/due: "{{ __backup_plan.due.time }}"}
          spec: {cluster: "{{ cr.metadata.name }}"}
      when: __backup_plan.due is mapping

    - name: schedule | Delete the objects of backups that were pruned, and of old failures
      kubernetes.core.k8s:
        state: absent
        api_version: rolecall.dev/v1alpha1
        kind: "{{ __backup_driver.kinds.backup }}"
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
      loop: "{{ __backup_plan.expired }}"

    # Only now: without one to label, the next run would not read the older backups, and so not find those to delete.
    - name: schedule | Label the backups that later runs need not read, a batch at a time
      kubernetes.core.k8s:
        state: patched
        api_version: rolecall.dev/v1alpha1
        kind: "{{ __backup_driver.kinds.backup }}"
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
        definition: {metadata: {labels: {rolecall.dev/has-newer: "true"}}}
      loop: "{{ __backup_plan.to_label[:100] }}"

    - name: schedule | Report the health of the backups
      rolecall.ops.report:
        status: {backup: "{{ __backup_plan.status }}"}
        conditions: ["{{ __backup_volume_missing if __backup_plan.condition.status == 'True' and __backup_pvc_is_gone else __backup_plan.condition }}"]
        metrics: "{{ __backup_gauges if __backup_plan.max_age else __backup_gauges[:1] if __backup_plan.age_since else [] }}"
      vars:
        __backup_pvc_is_gone: >-
          {{ __backup_plan.last_good_is_missing or __backup_plan.last_good_pvc is string
             and query('rolecall.ops.objects', __backup_plan.last_good_pvc, kind='PersistentVolumeClaim', namespace=cr.metadata.namespace) == [[]]
             and query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace,
                       resource_name=__backup_plan.last_good_pvc ~ '-move') | rolecall.ops.backup_move_phase != 'copied' }}
        __backup_volume_missing:
          type: BackupHealthy
          status: "False"
          reason: VolumeMissing
          message: The last good backup was in PVC {{ __backup_plan.last_good_pvc }}, which was deleted. Bring it back with its labels, or take a new backup.
        __backup_gauges:
          - name: rolecall_backup_age_seconds
            help: Since the last good backup, or since there was a schedule.
            since: "{{ __backup_plan.age_since }}"
          - name: rolecall_backup_max_age_seconds
            help: The age at which the next good backup is overdue.
            value: "{{ __backup_plan.max_age }}"

    - name: schedule | Return the requeue delays and spec errors to the store's role
      ansible.builtin.set_fact:
        backup_timers: "{{ __backup_plan.requeue_in + ([1] if __backup_plan.to_label | length > 100 else []) }}"
        backup_waits_for_data: "{{ __backup_plan.waits_for_data }}"
        backup_problems: >-
          {{ __backup_plan.problems
             + cr.spec.backup.podTemplate | default({}) | rolecall.ops.job_pod_problems(__backup_driver.init_containers) }}
