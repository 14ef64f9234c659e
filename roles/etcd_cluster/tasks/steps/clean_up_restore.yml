---
# Forgets the restores that will not run, and deletes what they have left.
- name: steps | clean_up_restore | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: clean_up_restore
      message: Cleaning up after a restore that was cancelled or rejected.
      keeps_view: true

- name: steps | clean_up_restore | Clean up
  when: store_step_allowed
  block:
    - name: steps | clean_up_restore | Record the EtcdRestores that are finished or rejected, so that they never run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: __etcd_cluster_restore_requests.restores != store_record.restores | default(none)
      vars:
        store_changes: {restores: "{{ __etcd_cluster_restore_requests.restores }}"}

    - name: steps | clean_up_restore | Delete the seeds that no restore needs any more
      ansible.builtin.include_tasks: restore/drop_seed.yml
      loop: "{{ __etcd_cluster_restore.stale }}"
      loop_control: {loop_var: __etcd_cluster_stale_seed}
