---
# The runbook of a RedisCluster. A run observes the cluster, takes the steps that are safe now, reports and ends. It may
# be killed after any task. Scheduled backups have been started before this file, by the role `store`.
#
#   The facts in `redis`:  ansible-doc -t filter rolecall.ops.redis_view
#   To hold a step back:   ansible-doc rolecall.ops.hold
#   To check your edit:    rolecall role check
- name: Carry out the deletion policy, and end the run
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificate first if runs are failing, because they may never reach the usual task
  ansible.builtin.include_tasks: renew_certificate.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: End the run early while the pods of a new cluster are starting
  ansible.builtin.include_tasks: starting.yml
  when: cr | rolecall.ops.is_just_created(now().timestamp()) and not ansible_check_mode

- name: Read the cluster's objects
  ansible.builtin.import_tasks: read.yml

- name: Find the pods on cordoned nodes, during a drain or while a shard has one pod
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read_cordons.yml}
  when: store_pods | rolecall.ops.may_be_drained(store_nodes, cr) or 1 in store_statefulsets | map(attribute='spec.replicas')

- name: Take copied pods out of the Services, and protect the data from pruning by Argo CD
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: protect.yml}
  when: store_copied_pods | length > 0 or store_prunable | length > 0

- name: Move to the new volumes of a RedisRestore, or back to the old ones, and end the run
  ansible.builtin.include_tasks: switch_volumes.yml
  when: redis_restore.must_switch

- name: Check that the PVCs hold the expected data, and store the record on them
  ansible.builtin.include_tasks: check_volumes.yml
  when: not store_statefulsets or store_record | rolecall.ops.needs_volume_check(cr, store_pvcs)

- name: Apply the spec
  block:
    - name: Check the spec, and run the hooks that come before scaling or an upgrade
      ansible.builtin.import_tasks: check.yml

    - name: Verify the backup that a new cluster is restored from, and end the run until that is done
      ansible.builtin.include_tasks: check_backup.yml
      when: cr.spec.restoreFrom is defined and not (store_record.formed | default(false) or store_record.loading is defined or store_pvcs or store_statefulsets)

    - name: Provide the passwords and the certificate
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: credentials.yml}

    - name: Provide the Services, and a StatefulSet for each shard
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: workloads.yml}
  rescue:
    - name: Keep the last valid spec, go on healing, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: keep_last_spec.yml}

- name: List the pods that the cluster should have
  ansible.builtin.import_tasks: members.yml

- name: Operate the cluster
  module_defaults:
    group/rolecall.ops.redis: "{{ redis_server_login }}"
  environment: "{{ redis_server_network_env }}"
  block:
    - name: Observe the nodes, and set the facts in `redis`
      ansible.builtin.import_tasks: observe.yml

    - name: Assign the slots of a new cluster
      ansible.builtin.include_tasks: steps/assign_slots.yml
      when: redis.first_masters | length > 0

    # A step sets store_view_used, because it makes the facts out of date. Later steps wait for a new observation.
    - name: Observe the new masters
      ansible.builtin.include_tasks: observe.yml
      when: store_view_used is not none

    # This comes before healing, because nodes with different certificates may not be able to connect to each other.
    - name: Configure the running servers
      block:
        - name: Update the users and passwords
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/update_users.yml}
          when: redis.nodes_with_old_users | length > 0

        - name: Apply the settings and the certificate that need no restart
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/apply_settings.yml}
          when: redis.nodes_with_old_settings | length > 0 and not redis.mixed
      rescue:
        - name: Make no planned change, go on healing, and fail at the end of the run
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: keep_last_spec.yml}

    - name: Observe the configured servers
      ansible.builtin.include_tasks: observe.yml
      when: store_view_used is not none

    - name: Update the Secret that clients connect with
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
      when: store_connection.is_due

    # Healing. Every step that is due acts, in one run, so that no shard waits for another. If one fails, the rest still
    # run, and the status says HealingFailed.
    - name: Replace the pods that serve no slots and will not recover
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/replace_pods.yml}
      when: redis.broken_pods | length > 0

    - name: Introduce the nodes to each other
      ansible.builtin.include_tasks: steps/meet_nodes.yml
      when: redis.unmet_nodes | length > 0

    - name: Promote the replica of each master that is certainly gone, or whose PVC was deleted
      ansible.builtin.include_tasks: steps/promote_replicas.yml
      when: redis.promotable_replicas | length > 0

    - name: Attach each replica to the master of its shard
      ansible.builtin.include_tasks: steps/attach_replicas.yml
      when: redis.unattached_nodes | length > 0

    # In a mixed cluster, this step and the repair below could undo a person's work, such as a move of slots to the
    # foreign node.
    - name: Remove stale node IDs that belong to no pod
      ansible.builtin.include_tasks: steps/forget_nodes.yml
      when: redis.stale_node_ids | length > 0 and not redis.mixed

    - name: Serve lost slots empty, once a person has accepted the data loss
      ansible.builtin.include_tasks: steps/accept_data_loss.yml
      when: redis.new_owners_of_lost_slots | length > 0 and redis.data_loss_accepted

    - name: Repair an interrupted slot move
      ansible.builtin.include_tasks: steps/repair_slots.yml
      when: redis.has_interrupted_move and not redis.mixed

    # A node drain has evicted a pod whose volume cannot follow it. The drain waits until that pod is ready again.
    - name: Fail over from the masters that the drain will evict next
      ansible.builtin.include_tasks: steps/fail_over_cordoned_masters.yml
      when: redis.replicas_of_cordoned_masters | length > 0 and not redis.needs_healing and not redis.mixed

    - name: Move each evicted replica to another node, on a new volume
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/move_replicas.yml}
      when: redis.movable_pods | length > 0 and not redis.mixed

    # Planned changes. Only the first that is due and not held acts, and none in a run that has healed.
    - name: Fail over to the replicas that a person has asked for
      ansible.builtin.include_tasks: steps/fail_over_on_request.yml
      when: redis.requested_replicas | length > 0 and not redis.needs_healing and not redis.mixed

    # This one needs no healthy cluster, so that a scale-out whose pods cannot start can be undone.
    - name: Scale in, by removing the pods that hold no needed data
      ansible.builtin.include_tasks: steps/remove_pods.yml
      when:
        - redis.shards_with_removable_pods | length > 0
        - redis.spec_valid and not redis.needs_healing and not redis.mixed

    - name: Change a healthy cluster to match the spec
      when: redis.healthy and redis.spec_valid
      block:
        - name: Restart one outdated pod, replicas first
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/restart_pod.yml}
          when: redis.restartable_pods | length > 0 and redis.may_restart

        - name: Fail over from an outdated master, so that it can restart as a replica
          ansible.builtin.include_tasks: steps/fail_over_outdated_master.yml
          when: redis.replicas_of_outdated_masters | length > 0 and redis.may_restart

        - name: Move a batch of slots
          ansible.builtin.include_tasks: steps/move_slots.yml
          when:
            - redis.slots_to_move > 0
            - not redis.outdated_pods  # an older server cannot load the keys of a newer one
            - not redis.pods_without_address  # clients could not reach the new owner

        - name: Fail over from the masters that a scale-in removes
          ansible.builtin.include_tasks: steps/fail_over_leaving_masters.yml
          when: redis.replicas_of_leaving_masters | length > 0 and not redis.outdated_pods

        - name: Fail over to spread the masters evenly over zones and nodes
          ansible.builtin.include_tasks: steps/spread_masters.yml
          when:
            - redis.better_placed_replicas | length > 0 and not redis.outdated_pods
            - not redis.has_unreported_failover  # or it could be undone with no Event, no hook and no trace in status

    # This needs no valid spec, so that a change which a hook blocks is called off once it is no longer needed.
    - name: Choose another number of shards, by the memory in use
      ansible.builtin.include_tasks: steps/autoscale.yml
      when: redis.proposed_size is mapping and redis.healthy

    - name: Give the pods of a cluster that has just formed a moment to become ready
      ansible.builtin.include_tasks: await_ready.yml
      when: store_steps_taken | selectattr('name', 'eq', 'assign_slots') | list | length > 0 and not ansible_check_mode

    # Not after a planned deletion, because the pods that this run has read would only seem unreachable.
    - name: Observe what the steps have changed
      ansible.builtin.include_tasks: observe.yml
      when:
        - store_view_used is not none
        - store_steps_taken[-1].name | default('') not in ['move_replicas', 'remove_pods', 'restart_pod']

- name: Copy the keys of a backup into the new cluster
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/load_restore.yml}
  when: redis.restore == 'loading' and redis.settled

- name: End the restore, and let clients in
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/finish_restore.yml}
  when: redis.restore in ['loaded', 'abandoned']

- name: Carry out RedisRestores
  block:
    - name: Clean up after a restore that was verified, cancelled or rejected
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/clean_up_restore.yml}
      when: redis_restore.needs_cleanup

    - name: Complete a restore once the cluster is healthy and lets clients in
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/complete_restore.yml}
      when: redis_restore.growing and redis.healthy and redis.spec_valid and not redis.nodes_with_old_users

    - name: Verify the backup of a new restore
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/verify_restore.yml}
      when: redis_restore.request is mapping and redis_server_may_restore
      vars: {redis_server_is_down: "{{ redis.down }}"}

    - name: Give up the current data for that of the verified backup
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/begin_restore.yml}
      when: redis_restore.request is mapping and redis_server_verified is defined
  rescue:
    - name: Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}

- name: End the run if a restore has begun
  ansible.builtin.include_tasks: end_run.yml
  when: redis_restore.request is mapping and redis_server_ends_run

- name: Grow the volumes before they fill
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: grow_volumes.yml}
  when: store_may_grow
  vars: {store_volume_needs: "{{ __redis_cluster_observed.nodes | rolecall.ops.redis_volume_needs }}"}

- name: Report what autoscaling does
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: notice.yml}
  when: cr.spec.autoscaling is defined or cr | rolecall.ops.has_condition('Autoscaling')
  vars: {store_notice: "{{ redis.autoscaling.notice }}"}

- name: Evaluate the health of the cluster
  ansible.builtin.import_tasks: health.yml

- name: Accept, refuse or end the restart and the failover that annotations ask for
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: requests.yml}
  when: store_requests.is_due

- name: Announce a failover, and note the hooks that are due for it or for a replaced or removed member
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: note_changes.yml}
  when: store_topology.is_news

- name: Update the record, which survives the loss of status
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: try_to_remember.yml}
  when: store_record | rolecall.ops.updated_record(store_changes) != store_record
  vars: {store_changes: "{{ store_health.record }}"}

- name: Report the state of the cluster
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: report.yml}

- name: Run the after hooks that are due
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: after.yml}
  when: store_has_hooks

- name: Fail the run if a step has failed
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: raise_failures.yml}
  when: store_failures is defined
