---
# Every run starts from the current state, so it is safe to stop it after any task. Backups are started before this
# file, by roles/store/tasks/main.yml. If applying the spec or configuring the servers fails, healing continues, and the
# run fails at its end. A failed healing step does not fail the run: it is reported as HealingFailed.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificate first if runs are failing, since the usual step may never be reached
  ansible.builtin.include_tasks: renew_certificate.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: Read the cluster's objects
  ansible.builtin.import_tasks: read.yml

- name: Take copied pods out of the Services, and protect the data from Argo CD's pruning
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: protect.yml
  when: (store_copied_pods + store_prunable) | length > 0
  vars:
    store_copied_pods: "{{ __redis_cluster_labelled_pods | rolecall.ops.copied_pods(__redis_cluster_identity) }}"
    store_prunable: "{{ (__redis_cluster_pvcs + __redis_cluster_own_secrets) | rolecall.ops.prunable_by_argo }}"

- name: Check that the PVCs hold the right data, and store the cluster's record on them
  ansible.builtin.include_tasks: check_volumes.yml
  when: not __redis_cluster_live_statefulsets or store_record | rolecall.ops.needs_volume_check(cr, store_pvcs)

- name: Apply the spec
  block:
    - name: Check the spec
      ansible.builtin.import_tasks: check.yml

    - name: Check the backup that a new cluster is restored from
      ansible.builtin.include_tasks: restore/check.yml
      when: cr.spec.restoreFrom is defined and not (__redis_cluster_formed or __redis_cluster_pvcs or __redis_cluster_live_statefulsets)

    - name: Create or update the passwords and the certificate
      ansible.builtin.import_tasks: credentials.yml

    - name: Create or update the StatefulSets and Services
      ansible.builtin.import_tasks: workloads.yml
  rescue:
    - name: Keep the last valid spec, and continue with healing
      ansible.builtin.include_tasks: keep_last_spec.yml

- name: Manage the Redis servers
  module_defaults:
    group/rolecall.ops.redis: "{{ __redis_cluster_connection }}"
  environment: "{{ __redis_cluster_network_env }}"
  block:
    - name: Observe the nodes
      ansible.builtin.import_tasks: observe.yml

    - name: Assign the slots of a new cluster
      ansible.builtin.include_tasks: assign_slots.yml
      when: __redis_cluster_plan.assign | length > 0

    # This comes before healing, because nodes with different certificates may not be able to connect to each other.
    - name: Apply settings, users and certificates to the running servers
      block:
        - name: Configure the servers
          ansible.builtin.include_tasks: configure.yml
          when: (__redis_cluster_plan.configure + __redis_cluster_plan.update_acl) | length > 0
      rescue:
        - name: Keep the last valid spec, and continue with healing
          ansible.builtin.include_tasks: keep_last_spec.yml

    # Otherwise, backups taken after the loss would count as successors of the earlier ones, and pruning would delete
    # those. In the record, `line` is the lineage's ID.
    - name: Start a new backup lineage before lost slots are served empty
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: remember.yml
      when: __redis_cluster_plan.start_empty | length > 0
      vars:
        store_changes: {line: "{{ store_record.id }}-{{ cr.metadata.annotations['rolecall.dev/accept-data-loss'] }}", ancestors: null}

    - name: Heal the cluster or join new pods to it, then report and end the run
      ansible.builtin.include_tasks: heal.yml
      when: __redis_cluster_healing_steps | map('extract', __redis_cluster_plan) | flatten | length > 0

    # A run takes only the first of the steps below that applies. All but the first wait for a healthy cluster.
    - name: Remove pods that are no longer wanted and own no slot
      ansible.builtin.include_tasks: retire.yml
      when: __redis_cluster_plan.remove_pods | length > 0 and __redis_cluster_spec_valid

    - name: Restart one outdated pod
      ansible.builtin.include_tasks: roll.yml
      when: __redis_cluster_rollout_pending and __redis_cluster_rollout_gate.allowed

    - name: Move a batch of slots
      ansible.builtin.include_tasks: reshard.yml
      when: __redis_cluster_moves.moves | length > 0 and __redis_cluster_spec_valid

    - name: Fail over from pods that are being removed, or to spread the masters evenly
      ansible.builtin.include_tasks: move_masters.yml
      when:
        - (__redis_cluster_plan.scale_in_failover + __redis_cluster_plan.spread) | length > 0
        - __redis_cluster_spec_valid and not __redis_cluster_rollout_pending

    # Reached only if no step above has ended the run.
    - name: Report the state of the cluster
      ansible.builtin.import_tasks: report.yml
