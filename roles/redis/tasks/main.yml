---
# The runbook of a Redis. A run observes the store, takes the steps that are safe now, reports and ends. It may
# be killed after any task. Scheduled backups have been started before this file, by the role `store`.
#
#   The facts in `redis`:  ansible-doc -t filter rolecall.ops.redis_replication_view
#   To hold a step back:   ansible-doc rolecall.ops.hold
#   To check your edit:    rolecall role check
- name: Carry out the deletion policy, and end the run
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificate first if runs are failing, because they may never reach the usual task
  ansible.builtin.include_tasks: renew_certificate.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: End the run early while the pods of a new store are starting
  ansible.builtin.include_tasks: starting.yml
  when: cr | rolecall.ops.is_just_created(now().timestamp()) and not ansible_check_mode

- name: Read the store's objects
  ansible.builtin.import_tasks: read.yml

- name: Find the pods on cordoned nodes, during a drain or while there is one pod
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

    - name: Verify the backup that a new store is restored from, and end the run until that is done
      ansible.builtin.include_tasks: check_backup.yml
      when: cr.spec.restoreFrom is defined and not (store_record.formed | default(false) or store_record.loading is defined or store_pvcs or store_statefulsets)

    - name: Provide the passwords and the certificate
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: credentials.yml}

    - name: Provide the Services, and the StatefulSet
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: workloads.yml}
  rescue:
    - name: Keep the last valid spec, go on healing, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: keep_last_spec.yml}

- name: List the pods that the store should have
  ansible.builtin.import_tasks: members.yml

- name: Operate the store
  module_defaults:
    group/rolecall.ops.redis: "{{ redis_server_login }}"
  environment: "{{ redis_server_network_env }}"
  block:
    - name: Observe the servers, and set the facts in `redis`
      ansible.builtin.import_tasks: observe.yml

    # First, all that brings clients to a primary. A step sets store_view_used, because it makes the facts out of date.
    # Later steps wait for a new observation.
    - name: Make a server the primary, if there is none
      ansible.builtin.include_tasks: steps/promote.yml
      when: redis.successors | length > 0

    - name: Point the Service at the primary
      ansible.builtin.include_tasks: steps/point_service.yml
      when: redis.service_is_wrong

    - name: Hand over from a primary whose pod or PVC is being deleted
      ansible.builtin.include_tasks: steps/hand_over_stopping_primary.yml
      when: redis.successors_of_stopping_primary | length > 0

    - name: Observe the new primary
      ansible.builtin.include_tasks: observe.yml
      when: store_view_used is not none

    - name: Stop a former primary that does not answer
      ansible.builtin.include_tasks: steps/fence_old_primary.yml
      when: redis.unfenced_pods | length > 0

    # This comes before the rest, because servers with different certificates may not be able to connect to each other.
    - name: Configure the running servers
      block:
        - name: Update the users and passwords
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/update_users.yml}
          when: redis.nodes_with_old_users | length > 0

        - name: Apply the settings and the certificate that need no restart
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/apply_settings.yml}
          when: redis.nodes_with_old_settings | length > 0
      rescue:
        - name: Make no planned change, go on healing, and fail at the end of the run
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: keep_last_spec.yml}

    - name: Observe the configured servers
      ansible.builtin.include_tasks: observe.yml
      when: store_view_used is not none

    - name: Update the Secret that clients connect with
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
      when: store_connection.is_due

    - name: Record which replicas are behind, so that none of them is promoted
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: try_to_remember.yml}
      when: store_record | rolecall.ops.updated_record(store_changes) != store_record
      vars: {store_changes: "{{ redis.record_changes }}"}

    # Healing. Every step that is due acts, in one run. If one fails, the rest still run, and the status says HealingFailed.
    - name: Let the primary serve without the replicas that are silent
      ansible.builtin.include_tasks: steps/drop_silent_replicas.yml
      when: redis.has_silent_replicas

    - name: Follow the source of an import
      ansible.builtin.include_tasks: steps/follow_source.yml
      when: redis.import_stage == 'following' and redis.primary is not none and not redis.service_is_wrong and redis.spec_valid

    - name: Label each pod with its role
      ansible.builtin.include_tasks: steps/label_pods.yml
      when: redis.mislabelled_pods | length > 0

    - name: Make every other server a replica of the primary
      ansible.builtin.include_tasks: steps/attach_replicas.yml
      when: redis.unattached_nodes | length > 0

    - name: Replace the pods that will not recover
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/replace_pods.yml}
      when: redis.broken_pods | length > 0

    # A node drain has evicted a pod whose volume cannot follow it. The drain waits until that pod is ready again.
    - name: Move each evicted replica to another node, on a new volume
      ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/move_replicas.yml}
      when: redis.movable_pods | length > 0

    # Planned changes. Only the first that is due and not held acts, and none in a run that has healed.
    # This one needs no healthy store, so that a scale-out whose pods cannot start can be undone.
    - name: Scale in, by removing replicas
      ansible.builtin.include_tasks: steps/remove_pods.yml
      when: redis.removable_pods | length > 0 and redis.spec_valid and not redis.needs_healing

    - name: Hand over from a primary that a scale-in removes
      ansible.builtin.include_tasks: steps/hand_over_leaving_primary.yml
      when: redis.successors_of_leaving_primary | length > 0 and redis.spec_valid and not redis.needs_healing

    - name: Hand over to the replica that a person has asked for
      ansible.builtin.include_tasks: steps/hand_over_on_request.yml
      when: redis.requested_successors | length > 0 and not redis.needs_healing

    - name: Restart the outdated pods of a healthy store
      when: redis.healthy and redis.spec_valid and redis.may_restart
      block:
        - name: Restart one outdated replica, or a primary that has none
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: steps/restart_pod.yml}
          when: redis.restartable_pods | length > 0

        - name: Hand over from an outdated primary, so that it can restart as a replica
          ansible.builtin.include_tasks: steps/hand_over_outdated_primary.yml
          when: redis.successors_of_outdated_primary | length > 0

    # Not after a planned deletion, because the pods that this run has read would only seem unreachable.
    - name: Observe what the steps have changed
      ansible.builtin.include_tasks: observe.yml
      when:
        - store_view_used is not none
        - store_steps_taken[-1].name | default('') not in ['move_replicas', 'remove_pods', 'restart_pod']

- name: Copy the keys of a backup into the new store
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

    - name: Complete a restore once the store is healthy and lets clients in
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
  vars: {store_volume_needs: "{{ __redis_observed.nodes | rolecall.ops.redis_volume_needs }}"}

- name: Evaluate the health of the store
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
  vars: {store_changes: "{{ store_health.record | combine(redis.record_changes) }}"}

- name: Report the state of the store
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: report.yml}

- name: Run the after hooks that are due
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: after.yml}
  when: store_has_hooks

- name: Fail the run if a step has failed
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: raise_failures.yml}
  when: store_failures is defined
