---
# Forgets the RedisRestores that will not run, and deletes the Jobs that no restore needs any more.
- name: steps | clean_up_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: clean_up_restore
      message: Cleaning up after a restore that was verified, cancelled or rejected.
      keeps_view: true

- name: steps | clean_up_restore | Clean up
  when: store_step_allowed
  block:
    - name: steps | clean_up_restore | Record the RedisRestores that are finished or rejected, so that they never run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: redis_restore.unrecorded | length > 0
      vars:
        store_changes: {restores: "{{ store_record.restores | default({}) | combine(redis_restore.unrecorded) }}"}

    - name: steps | clean_up_restore | Delete the Jobs that verified a backup
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}
      loop: "{{ redis_restore.stale_jobs }}"
      loop_control: {loop_var: backup_job_name}

    - name: steps | clean_up_restore | Show the last restore that was carried out in place of a cancelled one
      rolecall.ops.report:
        status: {restore: "{{ store_record.restore | default(none) }}"}
      when: redis_restore.was_cancelled
