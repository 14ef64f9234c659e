---
# A restore fills a seed from the backup (seed.yml). The seed is the PVC of a new cluster's first member. The next runs
# replace the old members with it (switch.yml), grow the new cluster, and delete the old PVCs (complete.yml).
- name: restore | main | Take the next step of a restore
  block:
    - name: restore | main | Record the EtcdRestores that are finished or rejected, so that they never run
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: remember.yml
      when: __etcd_cluster_restore_requests.restores != store_record.restores | default(none)
      vars:
        store_changes: {restores: "{{ __etcd_cluster_restore_requests.restores }}"}

    - name: restore | main | Delete the seeds that no restore needs any more
      ansible.builtin.include_tasks: drop_seed.yml
      loop: "{{ __etcd_cluster_restore.stale }}"
      loop_control: {loop_var: __etcd_cluster_stale_seed}

    # The existing members are not touched until a scratch server has served the data from the seed.
    - name: restore | main | Fill the seed from the backup
      ansible.builtin.include_tasks: seed.yml
      when: __etcd_cluster_restore.request is mapping and __etcd_cluster_can_restore
      vars:
        __etcd_cluster_restore_request: "{{ __etcd_cluster_restore.request }}"

    - name: restore | main | Complete the restore once the new cluster is healthy
      ansible.builtin.include_tasks: complete.yml
      when: __etcd_cluster_restore.grown and __etcd_cluster_restore.request is none

    - name: restore | main | Start an automatic restore if the volumes have been gone for the grace period
      ansible.builtin.include_tasks: automatic.yml
      when:
        - cr.spec.healing.restoreAutomatically and __etcd_cluster_restore.request is none
        - (__etcd_cluster_spec_valid or store_hook_block is defined) and not __etcd_cluster_upgrade_path.held
        - __etcd_cluster_restore.grace_expired
  rescue:
    - name: restore | main | Continue, and fail at the end of the run
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml

    - name: restore | main | Fail now if there is no cluster yet, so that no empty one is bootstrapped
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: raise_failures.yml
      when: not __etcd_cluster_k8s_state.bootstrapped
