---
# Every run starts from what is there now, so it may be stopped after any task. Backups are started before it, by
# roles/store/tasks/main.yml. After a step with a rescue has failed, the others go on, and the run fails at its end.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificate first if the runs fail, since a later step may never be reached
  ansible.builtin.include_tasks: renew_certificate.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: Read what exists
  ansible.builtin.import_tasks: read.yml

- name: Keep clients away from copies of the pods, and the data away from Argo CD
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: protect.yml
  when: (store_copied_pods + store_prunable) | length > 0
  vars:
    store_copied_pods: "{{ __redis_cluster_labelled_pods | rolecall.ops.copied_pods(__redis_cluster_identity) }}"
    store_prunable: "{{ (__redis_cluster_claims + __redis_cluster_own_secrets) | rolecall.ops.prunable_by_argo }}"

- name: Check that the volumes are the ones that are meant, and keep the record on them
  ansible.builtin.include_tasks: restore/adopt.yml
  when: not __redis_cluster_old_statefulsets or store_record | rolecall.ops.needs_adopting(cr, store_claims)

- name: Apply the spec
  block:
    - name: Check the spec
      ansible.builtin.import_tasks: check.yml

    - name: Check the backup that a new cluster starts from
      ansible.builtin.include_tasks: restore/check.yml
      when: cr.spec.restoreFrom is defined and not (__redis_cluster_formed or __redis_cluster_claims or __redis_cluster_old_statefulsets)

    - name: Provide the credentials
      ansible.builtin.import_tasks: credentials.yml

    - name: Provide the pods
      ansible.builtin.import_tasks: workloads.yml
  rescue:
    - name: Heal the cluster as it is
      ansible.builtin.include_tasks: keep_last_spec.yml

- name: Operate the servers
  module_defaults:
    group/rolecall.ops.redis: "{{ __redis_cluster_login }}"
  environment: "{{ __redis_cluster_route }}"
  block:
    - name: Observe the nodes
      ansible.builtin.import_tasks: observe.yml

    - name: Give a new cluster its slots
      ansible.builtin.include_tasks: assign_slots.yml
      when: __redis_cluster_plan.assign | length > 0

    # Before healing, since nodes with different certificates may not be able to meet.
    - name: Apply settings, users and certificates to the running servers
      block:
        - name: Configure the servers
          ansible.builtin.include_tasks: configure.yml
          when: (__redis_cluster_plan.configure + __redis_cluster_plan.grant) | length > 0
      rescue:
        - name: Heal the cluster as it is
          ansible.builtin.include_tasks: keep_last_spec.yml

    # So that its backups neither push out those from before the loss, nor pass for their successors.
    - name: Begin a new lineage before lost slots are served empty
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: remember.yml
      when: __redis_cluster_plan.start_empty | length > 0
      vars:
        store_changes: {line: "{{ store_record.id }}-{{ cr.metadata.annotations['rolecall.dev/accept-data-loss'] }}", ancestors: null}

    - name: Heal, and join new pods
      ansible.builtin.include_tasks: heal.yml
      when: __redis_cluster_healing_steps | map('extract', __redis_cluster_plan) | flatten | length > 0

    # Of the steps below, a run takes only the first that applies. All but the first wait for a healthy cluster.
    - name: Remove pods that are no longer wanted and own no slot
      ansible.builtin.include_tasks: retire.yml
      when: __redis_cluster_plan.retire | length > 0 and __redis_cluster_accepted

    - name: Restart one outdated pod
      ansible.builtin.include_tasks: roll.yml
      when: __redis_cluster_could_roll and __redis_cluster_gate.allowed

    - name: Move a batch of slots
      ansible.builtin.include_tasks: reshard.yml
      when: __redis_cluster_moves.moves | length > 0 and __redis_cluster_accepted

    - name: Move masters off pods that are leaving, or to an even spread
      ansible.builtin.include_tasks: move_masters.yml
      when: (__redis_cluster_plan.hand_over + __redis_cluster_plan.spread) | length > 0 and __redis_cluster_accepted and not __redis_cluster_could_roll

    - name: Report the state of the cluster
      ansible.builtin.import_tasks: report.yml
