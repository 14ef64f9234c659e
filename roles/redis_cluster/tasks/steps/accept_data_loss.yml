---
- name: steps | accept_data_loss | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: accept_data_loss
      reason: SlotsLost
      message: Serving the lost slots empty on {{ redis.new_owners_of_lost_slots | map(attribute='pod') | rolecall.ops.redis_name_list }}.
      destructive: true
      heals: true
      shares_view: true

- name: steps | accept_data_loss | Serve the lost slots empty
  when: store_step_allowed
  vars:
    __redis_cluster_empty_replicas: "{{ redis.new_owners_of_lost_slots | selectattr('mode', 'defined') }}"
  block:
    # Otherwise, backups taken after the loss would count as successors of the earlier ones, and pruning would delete
    # those. In the record, `line` is the lineage's ID.
    - name: steps | accept_data_loss | Start a new backup lineage
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes: {line: "{{ store_record.id }}-{{ redis.loss_id }}", ancestors: null}

    - name: steps | accept_data_loss | Promote the empty replicas of the lost masters
      when: __redis_cluster_empty_replicas | length > 0
      block:
        - name: steps | accept_data_loss | Fail over without an election
          rolecall.ops.redis_failover:
            nodes: "{{ __redis_cluster_empty_replicas }}"

        - name: steps | accept_data_loss | Emit an Event for the promotion
          rolecall.ops.event:
            type: Warning
            reason: ReplicaPromoted
            message: >-
              Promoted {{ __redis_cluster_empty_replicas | map(attribute='pod') | rolecall.ops.redis_name_list }}, because the
              master or its volume is gone.

    - name: steps | accept_data_loss | Give the slots to a master, if no such replica is left
      when: __redis_cluster_empty_replicas | length == 0
      block:
        - name: steps | accept_data_loss | Load the other shards' functions before clients connect
          rolecall.ops.redis_copy_definitions:
            nodes: "{{ redis.masters }}"
            receivers: "{{ redis.new_owners_of_lost_slots | map(attribute='id') }}"
          failed_when: false  # Must not block the next task, which ends the outage. A later task tries again.

        - name: steps | accept_data_loss | Claim the slots
          rolecall.ops.redis_claim_slots:
            nodes: "{{ redis.new_owners_of_lost_slots }}"

    - name: steps | accept_data_loss | Emit an Event for the loss
      rolecall.ops.event:
        type: Warning
        reason: DataLossAccepted
        message: Slots {{ redis.lost_slots }} are served again, without their data.

    # A shard that lost its data has also lost its functions and search indexes. The other shards still have theirs.
    - name: steps | accept_data_loss | Copy functions and search indexes to the new owners
      rolecall.ops.redis_copy_definitions:
        nodes: "{{ redis.masters + redis.promotable_replicas + __redis_cluster_empty_replicas }}"
        receivers: "{{ redis.new_owners_of_lost_slots | map(attribute='id') }}"
      register: __redis_cluster_definitions

    - name: steps | accept_data_loss | Warn about search indexes that this version cannot copy
      rolecall.ops.event:
        type: Warning
        reason: IndexesMissing
        message: >-
          The shard that lost its data also lost the search indexes
          {{ __redis_cluster_definitions.missing_indexes | rolecall.ops.redis_name_list }}, so searches fail or miss its keys.
          Run their FT.CREATE on its master.
      when: __redis_cluster_definitions.missing_indexes | length > 0
  rescue:
    - name: steps | accept_data_loss | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
