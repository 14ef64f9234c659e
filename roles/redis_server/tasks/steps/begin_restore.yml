---
# One write of the record commits the store to the restore. The next runs stop its servers (restore/switch.yml), start new
# ones on new PVCs, and load them. This run must end, because what it has observed no longer describes the record's data.
- name: steps | begin_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: begin_restore
      message: Stopping the servers, to restore a backup.
      destructive: true
      heals: true
      keeps_view: true
      hooks:
        restore: [{source: "{{ redis_restore.request.spec | rolecall.ops.source_name }}"}]

- name: steps | begin_restore | Begin the restore
  when: store_step_allowed
  block:
    - name: steps | begin_restore | Have the run end, even if only some of the next writes succeed
      ansible.builtin.set_fact:
        redis_server_ends_run: true

    - name: steps | begin_restore | Have the next run start at once
      rolecall.ops.report:
        ready: false
        reason: Restoring
        message: Stopping the servers, to restore the backup onto new volumes.
        requeue_after: 10ms

    - name: steps | begin_restore | Record the new set of PVCs, and how to return to the old one
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes: >-
          {{ store_record | rolecall.ops.redis_restore_begun(
               redis_restore.request, redis_server_verified, {'name': redis_server_volume_name, 'all': store_all_pvcs}, now().timestamp()) }}

    - name: steps | begin_restore | Emit an Event
      rolecall.ops.event:
        reason: RestoreBegun
        message: Verified {{ store_record.loading.asked }}. Clients are shut out until it is restored onto new volumes.
