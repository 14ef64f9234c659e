---
# Every run starts from what is there now, so it may be stopped after any task.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Read what exists
  ansible.builtin.import_tasks: read.yml

- name: Check the spec
  ansible.builtin.import_tasks: check.yml

- name: Check the backup that a new cluster starts from
  ansible.builtin.include_tasks: restore/check.yml
  when: cr.spec.restoreFrom is defined and not (__redis_cluster_formed or __redis_cluster_claims or __redis_cluster_old_statefulsets)

- name: Provide the credentials
  ansible.builtin.import_tasks: credentials.yml

- name: Provide the pods
  ansible.builtin.import_tasks: workloads.yml

- name: Operate the servers
  module_defaults:
    group/rolecall.ops.redis:
      namespace: "{{ __redis_cluster_namespace }}"
      username: "{{ __redis_cluster_operator_user }}"
      password: "{{ __redis_cluster_system['operator-password'] }}"
      ca: "{{ __redis_cluster_trusted }}"
  block:
    - name: Observe the nodes
      ansible.builtin.import_tasks: observe.yml

    - name: Give a new cluster its slots
      ansible.builtin.include_tasks: assign_slots.yml
      when: __redis_cluster_plan.assign | length > 0

    # Before healing, since nodes with different certificates may not be able to meet.
    - name: Apply settings, users and certificates to the running servers
      ansible.builtin.include_tasks: configure.yml
      when: (__redis_cluster_plan.configure + __redis_cluster_plan.grant) | length > 0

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
