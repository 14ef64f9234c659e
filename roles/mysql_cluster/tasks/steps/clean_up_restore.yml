---
# Forgets the restores that will not run, and deletes what they have left.
- name: steps | clean_up_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: clean_up_restore
      message: Cleaning up after a restore that was cancelled or has failed.
      keeps_view: true

- name: steps | clean_up_restore | Clean up
  when: store_step_allowed
  block:
    - name: steps | clean_up_restore | Record the MySQLRestores that are finished or rejected, so that they never run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: mysql_restore.unrecorded | length > 0
      vars:
        store_changes: {restores: "{{ store_record.restores | default({}) | combine(mysql_restore.unrecorded) }}"}

    - name: steps | clean_up_restore | Delete the seeds that no restore needs any more
      ansible.builtin.include_tasks: restore/drop_seed.yml
      loop: "{{ mysql_restore.stale_seeds }}"
      loop_control: {loop_var: __mysql_stale_seed}

    - name: steps | clean_up_restore | Show the last restore that has replaced the data again
      rolecall.ops.report:
        status: {restore: "{{ store_record.restore | default(none) }}"}
      when: mysql_restore.was_cancelled
  rescue:
    - name: steps | clean_up_restore | Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
