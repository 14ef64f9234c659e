---
# The runbook of a MySQLCluster. A run observes the cluster, takes the steps that are safe now, reports and ends. It may
# be killed after any task. Scheduled backups have been started before this file, by the role `store`.
#
#   The facts in `mysql`:  ansible-doc -t filter rolecall.ops.mysql_view
#   In `mysql_restore`:    ansible-doc -t filter rolecall.ops.mysql_restore_view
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

- name: Find the pods on cordoned nodes, during a drain or while there is one pod
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read_cordons.yml}
  when: store_pods | rolecall.ops.may_be_drained(store_nodes, cr) or store_statefulsets | length == 1

- name: Take copied pods out of the Services, and protect the data from pruning by Argo CD
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: protect.yml}
  when: store_copied_pods | length > 0 or store_prunable | length > 0

- name: Finish the switch to restored data that an earlier run has begun, and end the run
  ansible.builtin.include_tasks: restore/switch.yml
  when: store_all_pvcs | rolecall.ops.mysql_filled_seeds | length > 0

- name: Check that the PVCs hold the expected data, and store the record on them
  ansible.builtin.include_tasks: check_volumes.yml
  when: not store_statefulsets or store_record | rolecall.ops.needs_volume_check(cr, store_pvcs)

- name: Clean up after a restore that was cancelled or has failed
  ansible.builtin.include_tasks: steps/clean_up_restore.yml
  when: mysql_restore.needs_cleanup

- name: Apply the spec
  block:
    - name: Check the spec, and run the hooks that come before scaling or an upgrade
      ansible.builtin.import_tasks: check.yml

    - name: Provide the passwords and the certificate
      ansible.builtin.import_tasks: credentials.yml

    - name: Provide the Services, and a StatefulSet for each instance
      ansible.builtin.include_tasks: workloads.yml
      when: store_spec_valid and not mysql_restore.awaited
  rescue:
    - name: Keep the last valid spec, go on healing, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: keep_last_spec.yml}

- name: Restore a backup into a cluster that has no instance, and end the run
  ansible.builtin.include_tasks: steps/restore.yml
  when: mysql_restore.awaited

- name: Keep the number of instances while the spec is not applied
  ansible.builtin.include_tasks: keep_instances.yml
  when: not store_spec_valid

- name: Stop the instances that have been retired
  ansible.builtin.include_tasks: stop_retired.yml
  when: (__mysql_layout.retired_statefulsets + __mysql_layout.stuck_pods) | length > 0

- name: List the instances
  ansible.builtin.import_tasks: members.yml

- name: Operate the cluster
  module_defaults:
    group/rolecall.ops.mysql: "{{ mysql_cluster_login }}"
  block:
    - name: Observe the servers, and set the facts in `mysql`
      ansible.builtin.import_tasks: observe.yml

    # First, the choice of a primary. A step sets store_view_used, because it makes the facts out of date. Later steps
    # wait for a new observation.
    - name: Fence a lost primary, so that it can commit nothing more
      ansible.builtin.include_tasks: steps/fence_primary.yml
      when: mysql.receivers_to_stop | length > 0

    - name: Observe what the replicas have received in the end
      ansible.builtin.include_tasks: observe.yml
      when: store_view_used is not none

    - name: Promote the server that has every acknowledged commit
      ansible.builtin.include_tasks: steps/promote.yml
      when: mysql.successors | length > 0

    - name: Hand over from a primary whose pod or PVC is being deleted
      ansible.builtin.include_tasks: steps/hand_over_stopping_primary.yml
      when: mysql.successors_of_stopping_primary | length > 0

    - name: Observe the new primary
      ansible.builtin.include_tasks: observe.yml
      when: store_view_used is not none

    # Healing. Every step that is due acts, in one run. If one fails, the rest still run, and the status says HealingFailed.
    - name: Point the Service at the primary
      ansible.builtin.include_tasks: steps/point_service.yml
      when: mysql.service_is_wrong

    - name: End the writes on every other server
      ansible.builtin.include_tasks: steps/demote.yml
      when: mysql.writable_replicas | length > 0

    - name: Stop a former primary that does not answer
      ansible.builtin.include_tasks: steps/stop_old_primary.yml
      when: mysql.unfenced_pods | length > 0

    - name: Label each pod with its role, which takes a lagging or diverged replica out of its Service
      ansible.builtin.include_tasks: steps/label_pods.yml
      when: mysql.mislabelled_pods | length > 0

    - name: Isolate the servers that have diverged
      ansible.builtin.include_tasks: steps/isolate.yml
      when: mysql.nodes_to_isolate | length > 0

    - name: Make every other server a replica of the primary
      ansible.builtin.include_tasks: steps/attach_replicas.yml
      when: mysql.unattached_nodes | length > 0

    - name: Let the primary take writes
      ansible.builtin.include_tasks: steps/open_for_writes.yml
      when: mysql.primary_is_read_only

    - name: Make each commit wait for a majority
      ansible.builtin.include_tasks: steps/require_acks.yml
      when: mysql.acks_are_wrong

    - name: Clone the primary onto the empty servers
      ansible.builtin.include_tasks: steps/clone.yml
      when: mysql.empty_nodes | length > 0

    - name: Replace the pods that will not recover
      ansible.builtin.include_tasks: steps/replace_pods.yml
      when: mysql.broken_pods | length > 0

    - name: Replace the diverged, damaged and lost instances, and keep their volumes
      ansible.builtin.include_tasks: steps/replace_instances.yml
      when: mysql.useless_instances | length > 0

    # A node drain has evicted a pod whose volume cannot follow it. The drain waits until a new pod is ready.
    - name: Replace each evicted instance by one on another node
      ansible.builtin.include_tasks: steps/move_instances.yml
      when: mysql.movable_instances | length > 0

    - name: Set or rotate root's password
      ansible.builtin.include_tasks: steps/set_root_password.yml
      when: mysql.root_password_is_due and mysql.can_commit

    - name: Load a renewed certificate
      ansible.builtin.include_tasks: steps/load_certificate.yml
      when: mysql.pods_with_old_certificate | length > 0

    - name: Apply the settings that can change online, and undo changes by hand
      ansible.builtin.include_tasks: steps/apply_settings.yml
      when: mysql.unconfigured_nodes | length > 0

    - name: Give the spec's release to a former primary, and to the instances of an upgrade that was undone or corrected
      ansible.builtin.include_tasks: steps/align_releases.yml
      when: mysql.pods_on_stray_release | length > 0

    # Planned changes. Only the first that is due and not held acts, and none in a run that has healed.
    # This one needs no healthy cluster, so that a scale-out whose pods cannot start can be undone.
    - name: Scale in, by removing replicas
      ansible.builtin.include_tasks: steps/remove_instances.yml
      when: mysql.removable_pods | length > 0 and mysql.spec_valid

    - name: Hand over to the replica that a person has asked for
      ansible.builtin.include_tasks: steps/hand_over_on_request.yml
      when: mysql.requested_successors | length > 0 and not mysql.needs_healing

    - name: Restart and upgrade the pods of a healthy cluster
      when: mysql.healthy and mysql.spec_valid and mysql.may_restart
      block:
        - name: Restart one outdated replica, or a primary that has none
          ansible.builtin.include_tasks: steps/restart_pod.yml
          when: mysql.restartable_pods | length > 0

        - name: Hand over from an outdated primary, so that it can restart as a replica
          ansible.builtin.include_tasks: steps/hand_over_outdated_primary.yml
          when: mysql.successors_of_outdated_primary | length > 0

        - name: Take a backup before an upgrade
          ansible.builtin.include_tasks: steps/back_up_for_upgrade.yml
          when: mysql.upgrade_needs_backup

        - name: Upgrade the next replica, or a primary that has none
          ansible.builtin.include_tasks: steps/upgrade_instance.yml
          when: mysql.pods_to_upgrade | length > 0

        - name: Hand over to an upgraded replica, once all are
          ansible.builtin.include_tasks: steps/hand_over_for_upgrade.yml
          when: mysql.upgraded_successors | length > 0

    - name: Delete the volumes of retired instances that have been kept long enough
      ansible.builtin.include_tasks: steps/delete_old_volumes.yml
      when: mysql.expired_volumes | length > 0 and mysql.healthy

    # An import. These come last, so that a source that keeps failing holds up nothing else.
    - name: Clone the source onto one server
      ansible.builtin.include_tasks: steps/copy_source.yml
      when: mysql.nodes_to_copy_source_onto | length > 0 and mysql.spec_valid and mysql.unconfigured_nodes | length == 0

    - name: Make the primary follow the source
      ansible.builtin.include_tasks: steps/follow_source.yml
      when: mysql.must_follow_source

    - name: Cut over, once the primary has all that the source has
      ansible.builtin.include_tasks: steps/cut_over.yml
      when: mysql.can_cut_over

    # Not after a planned deletion, because the pods that this run has read would only seem unreachable.
    - name: Observe what the steps have changed
      ansible.builtin.include_tasks: observe.yml
      when:
        - store_view_used is not none
        - store_steps_taken | selectattr('name', 'in', ['replace_instances', 'move_instances', 'remove_instances', 'restart_pod']) | list | length == 0

    # `rolecall shell` finds the primary by its label, as soon as `rolecall failover` has returned.
    - name: Label the pods again after a requested hand-over
      ansible.builtin.include_tasks: steps/label_pods.yml
      when: mysql.mislabelled_pods | length > 0 and 'hand_over_on_request' in store_steps_taken | map(attribute='name')

    - name: Restore a backup in place of the current data
      ansible.builtin.include_tasks: steps/restore.yml
      when: mysql_restore.request is mapping and mysql.spec_valid

    - name: Complete a restore once the restored cluster is healthy
      ansible.builtin.include_tasks: steps/complete_restore.yml
      when: mysql_restore.growing and mysql.healthy and not mysql.root_password_is_due

    - name: Update the Secret that clients connect with
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
      when: store_connection.is_due

    - name: Grow the volumes before they fill
      ansible.builtin.include_tasks: grow_volumes.yml
      when: store_may_grow

    - name: List the slowest statements, unless the cluster needs healing
      ansible.builtin.include_tasks: slow_statements.yml
      when: not mysql.needs_healing and not mysql.down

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
  vars: {store_changes: "{{ store_health.record | combine(mysql.record_changes, {'instances': __mysql_instances}) }}"}

- name: Report the state of the cluster
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: report.yml}

- name: Run the after hooks that are due
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: after.yml}
  when: store_has_hooks

- name: Fail the run if a step has failed
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: raise_failures.yml}
  when: store_failures is defined
