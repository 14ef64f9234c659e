---
# A store's role depends on this one, so these tasks run before any of its own, and no step there can stop the backups.
- name: Keep the schedule of backups
  when: cr.metadata.deletionTimestamp is not defined and (cr.spec.backup is defined or cr.status.backup is defined)
  block:
    - name: Start the backup that is due, and report their health
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: schedule.yml

    - name: Come back for the next one, even if this run fails
      rolecall.ops.report:
        requeue_after: "{{ backup_timers | min }}s"
      when: backup_timers | default([]) | length > 0
  rescue:
    - name: Go on with the store, and fail at the end
      ansible.builtin.import_tasks: defer_failure.yml
