---
- name: restore | main | Take the next step of a restore
  block:
    - name: restore | main | Enter the restores that must never run in the record
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: remember.yml
      when: __etcd_cluster_requests.restores != store_record.restores | default(none)
      vars:
        store_changes: {restores: "{{ __etcd_cluster_requests.restores }}"}

    - name: restore | main | Drop seeds that nothing asks for any more
      ansible.builtin.include_tasks: drop_seed.yml
      loop: "{{ __etcd_cluster_restore.stale }}"
      loop_control: {loop_var: __etcd_cluster_stale}

    # Nothing that exists is touched until the seed has served the backup's data.
    - name: restore | main | Fill the volume of a new first member
      ansible.builtin.include_tasks: seed.yml
      when: __etcd_cluster_restore.request is mapping and __etcd_cluster_can_restore
      vars:
        __etcd_cluster_request: "{{ __etcd_cluster_restore.request }}"

    - name: restore | main | Let the old volumes go, now that the new cluster is healthy
      ansible.builtin.include_tasks: complete.yml
      when: __etcd_cluster_restore.grown and __etcd_cluster_restore.request is none

    - name: restore | main | Ask for a restore if the volumes are gone for good
      ansible.builtin.include_tasks: automatic.yml
      when:
        - cr.spec.healing.restoreAutomatically and __etcd_cluster_restore.request is none
        - (__etcd_cluster_accepted or store_hook_block is defined) and not __etcd_cluster_course.held
        - __etcd_cluster_restore.gone_for_good
  rescue:
    - name: restore | main | Go on with the members, and fail at the end
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml

    - name: restore | main | Fail now if there is no cluster yet, so that no empty one is founded
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: raise_failures.yml
      when: not __etcd_cluster_roster.founded
