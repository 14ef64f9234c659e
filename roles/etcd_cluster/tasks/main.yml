---
# The runbook of an EtcdCluster. A run observes the cluster, takes the steps that are safe now, reports and ends. It may
# be killed after any task. Scheduled backups have been started before this file, by the role `store`.
#
#   The facts in `etcd`:   ansible-doc -t filter rolecall.ops.etcd_view
#   To hold a step back:   ansible-doc rolecall.ops.hold
#   To check your edit:    rolecall role check
- name: Carry out the deletion policy, and end the run
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificates first if runs are failing, because they may never reach the usual task
  ansible.builtin.include_tasks: renew_certificates.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: Read the cluster's objects
  ansible.builtin.import_tasks: read.yml

- name: Find the members on cordoned nodes, during a drain or while there is one member
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read_cordons.yml}
  when: store_pods | rolecall.ops.may_be_drained(store_nodes, cr) or cr.spec.size == 1

- name: Take copied pods out of the Service, and protect the data from pruning by Argo CD
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: protect.yml}
  when: store_copied_pods | length > 0 or store_prunable | length > 0

- name: Finish the switch to restored data that an earlier run has begun, and end the run
  ansible.builtin.include_tasks: restore/switch.yml
  when: __etcd_cluster_seed is mapping

- name: Check that the PVCs hold the expected data, and store the record on them
  ansible.builtin.include_tasks: check_volumes.yml
  when: not store_statefulsets or store_record | rolecall.ops.needs_volume_check(cr, store_pvcs)

- name: Validate the spec and prepare the credentials
  block:
    - name: Check the spec, and run the hooks that come before scaling or an upgrade
      ansible.builtin.import_tasks: check.yml

    - name: Provide the certificates and passwords
      ansible.builtin.import_tasks: credentials.yml
  rescue:
    - name: Keep the last working pod template and Secrets, go on healing, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: keep_last_spec.yml}

- name: Operate the cluster
  module_defaults:
    group/rolecall.ops.etcd: "{{ __etcd_cluster_login }}"
  block:
    - name: Observe the members, and set the facts in `etcd`
      ansible.builtin.import_tasks: observe.yml

    # The next steps change no member, so several may act in one run. If one fails, the members are still healed.
    - name: Restore backups
      block:
        - name: Clean up after a restore that was cancelled or rejected
          ansible.builtin.include_tasks: steps/clean_up_restore.yml
          when: etcd.restore.needs_cleanup

        - name: Restore a backup
          ansible.builtin.include_tasks: steps/restore.yml
          when: etcd.restore.requested

        - name: Complete a restore once the new cluster is healthy
          ansible.builtin.include_tasks: steps/complete_restore.yml
          when: etcd.restore.grown

        - name: Request a restore of the latest backup if the volumes are gone
          ansible.builtin.include_tasks: steps/request_restore.yml
          when: etcd.restore.volumes_gone and cr.spec.healing.restoreAutomatically
      rescue: &fail_later
        - name: Continue, and fail at the end of the run
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}

    - name: Start no member of a new cluster before its data is restored, and end the run
      ansible.builtin.include_tasks: restore/wait.yml
      when: etcd.restore.awaited

    - name: Set up authentication before the first client is admitted
      block:
        - name: Turn authentication on or off, or change the password
          ansible.builtin.include_tasks: steps/authenticate.yml
          when: etcd.has_quorum and not etcd.needs_person and etcd.auth_differs
      rescue: *fail_later

    - name: Update the Secret that clients connect with
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
      when: store_connection.is_due

    - name: Provide the Services, and a PVC and a StatefulSet for each member
      ansible.builtin.import_tasks: workloads.yml

    - name: Prepare an upgrade
      block:
        - name: Take the backup that the upgrade needs
          ansible.builtin.include_tasks: steps/back_up_for_upgrade.yml
          when: etcd.upgrade.backup is string
      rescue: *fail_later

    # Of these steps, only the first that is due and not held acts: it makes the facts out of date, so begin_step.yml
    # refuses the rest. None acts in the run that changes an upgrade's phase, since the facts are for the old phase.
    - name: Heal the members, and then change them to match the spec
      when: not etcd.needs_person and not etcd.upgrade.phase_changed
      block:
        - name: Roll back a member that failed on the new version
          ansible.builtin.include_tasks: steps/restart_member.yml
          when: etcd.upgrade.failed_members | length > 0
          vars: {member: "{{ etcd.upgrade.failed_members[0] }}", why: because it did not come up on the new version}

        - name: Delete the pod and PVC of a removed member
          ansible.builtin.include_tasks: steps/discard_member.yml
          when: etcd.has_quorum and etcd.removed_members | length > 0
          vars: {member: "{{ etcd.removed_members[0] }}"}

        - name: Remove a member whose data or node is lost
          ansible.builtin.include_tasks: steps/remove_member.yml
          when: etcd.has_quorum and etcd.lost_members | length > 0
          vars: {member: "{{ etcd.lost_members[0] }}", why: "because {{ member.dead }}"}

        - name: Move the leadership off a node that is being drained
          ansible.builtin.include_tasks: steps/move_cordoned_leader.yml
          when: etcd.leader_is_drained
          vars: {member: "{{ etcd.leader }}"}

        - name: Remove an evicted member whose volume cannot follow it, so that it is replaced on another node
          ansible.builtin.include_tasks: steps/remove_member.yml
          when: etcd.has_quorum and etcd.movable_members | length > 0
          vars: {member: "{{ etcd.movable_members[0] }}", why: "because its volume is on the cordoned node {{ member.cordoned }}"}

        - name: Restart a member that cannot run on its outdated pod
          ansible.builtin.include_tasks: steps/restart_member.yml
          when: etcd.broken_members | length > 0
          vars: {member: "{{ etcd.broken_members[0] }}", why: because it is down and its pod is outdated}

        - name: Scale in, starting with a member that serves no clients
          ansible.builtin.include_tasks: steps/remove_member.yml
          when: etcd.has_quorum and etcd.size > etcd.wanted_size and etcd.idle_members | length > 0
          vars: {member: "{{ etcd.idle_members[0] }}", why: because the cluster is scaling down}

        - name: Promote a learner that has caught up
          ansible.builtin.include_tasks: steps/promote_learner.yml
          when: etcd.all_voters_healthy and etcd.caught_up_learners | length > 0
          vars: {member: "{{ etcd.caught_up_learners[0] }}"}

        - name: Scale out, or replace a member, by adding a learner
          ansible.builtin.include_tasks: steps/add_learner.yml
          when: etcd.all_voters_healthy and not etcd.learners and etcd.size < etcd.wanted_size

        - name: Move the leadership to the member that a person has asked for
          ansible.builtin.include_tasks: steps/move_leader_on_request.yml
          when: etcd.has_quorum and etcd.requested_leaders | length > 0
          vars: {member: "{{ etcd.requested_leaders[0] }}"}

        - name: Scale in, by removing a voter
          ansible.builtin.include_tasks: steps/remove_member.yml
          when: etcd.is_stable and etcd.surplus_voters | length > 0
          vars:
            member: "{{ etcd.surplus_voters[0] }}"
            why: >-
              because {{ 'its PVC was deleted' if member.pvc_deleted else 'its replacement has joined' if member.leaving else 'the cluster is scaling down' }}

        - name: Keep a member whose removal was begun and then called off
          ansible.builtin.include_tasks: steps/cancel_removal.yml
          when: etcd.is_stable and etcd.members_marked_removed | length > 0
          vars: {member: "{{ etcd.members_marked_removed[0] }}"}

        - name: Restart an outdated member
          ansible.builtin.include_tasks: steps/roll_member.yml
          when:
            - etcd.is_stable and etcd.outdated_voters | length > 0 and etcd.spec_is_usable
            - etcd.can_spare_a_voter or etcd.is_single
            - etcd.may_roll or etcd.out_of_space  # a larger quota needs a restart, and cannot wait for the window
            - not (etcd.is_single and etcd.voters[0].pinned)  # it would not start again on its cordoned node
          vars: {member: "{{ etcd.outdated_voters[0] }}"}

        - name: Replace a member that a drain has left on a shared node, now that another node is free
          ansible.builtin.include_tasks: steps/spread_members.yml
          when:
            - etcd.is_stable and etcd.crowded_followers | length > 0 and etcd.free_nodes | length > 0
            - etcd.size == etcd.wanted_size and not etcd.surplus_voters and not etcd.out_of_space
          vars: {member: "{{ etcd.crowded_followers[0] }}"}

        - name: Disarm the NOSPACE alarm once every member has room
          ansible.builtin.include_tasks: steps/disarm_alarm.yml
          when: etcd.is_stable and etcd.out_of_space and not etcd.full_voters

        - name: Free space on a full member
          ansible.builtin.include_tasks: steps/reclaim_space.yml
          when:
            - etcd.is_stable and etcd.out_of_space and etcd.reclaimable_voters | length > 0
            - etcd.can_spare_a_voter or etcd.is_single
          vars: {member: "{{ etcd.reclaimable_voters[0] }}"}

        - name: Defragment a member
          ansible.builtin.include_tasks: steps/defragment.yml
          when:
            - etcd.is_stable and etcd.fragmented_voters | length > 0
            - etcd.can_spare_a_voter or etcd.is_single
          vars: {member: "{{ etcd.fragmented_voters[0] }}"}

- name: Grow the volumes before they fill
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: grow_volumes.yml}
  when: store_may_grow
  vars:
    store_server_pvcs: "{{ __etcd_cluster_member_pvcs }}"
    store_volume_needs: "{{ __etcd_cluster_observed | rolecall.ops.etcd_volume_needs }}"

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
