---
# Each store's role depends on this role, so these tasks run first. A failure in the store's own tasks therefore cannot
# stop its backups.
- name: Tell the command line how to work with this store
  rolecall.ops.report:
    status: {commands: "{{ store_descriptor.commands }}"}
  when: store_descriptor.commands | default({}) != cr.status.commands | default({})

- name: Run the backup schedule
  when: cr.metadata.deletionTimestamp is not defined and (cr.spec.backup is defined or cr.status.backup is defined)
  block:
    - name: Start the backup that is due, and report the health of the backups
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: schedule.yml

    - name: Requeue for the next backup, even if this run fails
      rolecall.ops.report:
        requeue_after: "{{ backup_timers | min }}s"
      when: backup_timers | default([]) | length > 0
  rescue:
    - name: Continue, and fail at the end of the run
      ansible.builtin.import_tasks: defer_failure.yml

- name: Keep a drain from leaving the backup PVC behind
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: declare_volume.yml}
  when:
    - cr.metadata.deletionTimestamp is not defined
    - >-
      cr.status.conditions | default([]) | selectattr('type', 'eq', 'BackupsGuarded') | list is truthy
      or query('rolecall.ops.objects', __store_backup_pvc, __store_backup_pvc ~ '-move', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace)
      | flatten(1) is truthy
  vars:
    __store_backup_pvc: "{{ cr.metadata.name }}-{{ cr.kind | replace('Cluster', '') | lower }}-backups"

- name: Run the hook for having become Stalled
  ansible.builtin.include_tasks: hooks/stalled.yml
  when:
    - "'after_stalled' in rolecall_hooks | default({}) and cr.metadata.deletionTimestamp is not defined"
    - (cr | rolecall.ops.stalled_hooks).due | length > 0
