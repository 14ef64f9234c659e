---
# Fills a seed from the backup. The seed is the PVC of a new cluster's first member. The existing members are not touched
# until a scratch server has served its data. The next runs then replace them with it (restore/switch.yml).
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
        restore: "{{ [] if __etcd_cluster_restore.request.refusal else [{'source': __etcd_cluster_restore.request.spec | rolecall.ops.source_name}] }}"

- name: steps | restore | Restore the backup
  when: store_step_allowed
  block:
    - name: steps | restore | Fill the seed
      ansible.builtin.include_tasks: restore/fill_seed.yml
      vars:
        __etcd_cluster_restore_request: "{{ __etcd_cluster_restore.request }}"

    - name: steps | restore | End the run if the seed is ready, so that the next one switches to it
      ansible.builtin.include_tasks: restore/wait.yml
      when: __etcd_cluster_seed_state.phase == 'Succeeded'
