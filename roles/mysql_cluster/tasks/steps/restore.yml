---
# Loads a backup onto a seed, the PVC of a new first instance. The existing instances serve until that has succeeded. The next
# runs then replace them with it (restore/switch.yml), and the other instances are cloned from it.
- name: steps | restore | Restore a backup
  vars:
    __mysql_is_down: "{{ mysql_restore.awaited or mysql.down }}"
    __mysql_may_restore: "{{ __mysql_is_down or mysql_restore.request.spec.force }}"
    backup_job_name: "{{ mysql_restore.request.job }}"
  block:
    - name: steps | restore | Begin the step, unless it must wait
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
      vars:
        store_step:
          name: restore
          message: Restoring a backup.
          destructive: true
          heals: true
          keeps_view: true
          hooks:
            restore: "{{ [{'source': mysql_restore.request.spec | rolecall.ops.source_name}] if __mysql_may_restore else [] }}"

    - name: steps | restore | Fill the seed, and commit the restore
      ansible.builtin.include_tasks: restore/fill_seed.yml
      when: store_step_allowed and store_spec_valid
  rescue:
    - name: steps | restore | Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}

- name: steps | restore | End the run if there is no instance to look after, or if the next run must replace them all
  ansible.builtin.include_tasks: restore/wait.yml
  when: mysql_restore.awaited or __mysql_restore_state.phase | default('') == 'Succeeded'
