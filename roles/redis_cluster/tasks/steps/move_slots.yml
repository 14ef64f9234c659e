---
- name: steps | move_slots | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: move_slots
      reason: Resharding
      message: Moving {{ redis.slots_to_move }} slots.
      destructive: true

- name: steps | move_slots | Move the slots
  when: store_step_allowed
  block:
    - name: steps | move_slots | Wait for any slot move that an interrupted run left running
      rolecall.ops.redis_repair_slots:
        nodes: "{{ redis.shard_masters }}"

    - name: steps | move_slots | Measure the slots, and plan moves that fit in memory
      rolecall.ops.redis_plan_moves:
        nodes: "{{ redis.shard_masters }}"
        method: "{{ redis_cluster_migration }}"
      register: __redis_cluster_move_plan

    - name: steps | move_slots | Move slots to their final owners, for a few seconds
      rolecall.ops.redis_move_slots:
        nodes: "{{ redis.shard_masters }}"
        moves: "{{ __redis_cluster_move_plan.moves }}"
        method: "{{ redis_cluster_migration }}"
        seconds: "{{ redis_cluster_batch_seconds }}"
      when: __redis_cluster_move_plan.moves | length > 0
      register: __redis_cluster_moved

    - name: steps | move_slots | Emit an Event
      rolecall.ops.event:
        reason: SlotsMoved
        message: Moved {{ __redis_cluster_moved.moved }} slots by {{ __redis_cluster_moved.method }} migration.
      when: __redis_cluster_moved.moved | default(0) > 0

    # A run that moved some slots reports no refusal, because the next run may find another place for the rest.
    - name: steps | move_slots | If no slot can move, let the later steps go on
      when: __redis_cluster_moved.moved | default(0) == 0
      block:
        - name: steps | move_slots | Save the reason, for redis.reshard_refusal
          ansible.builtin.set_fact:
            __redis_cluster_reshard_refusal: "{{ __redis_cluster_moved.refusal | default(__redis_cluster_move_plan.refusal) }}"

        - name: steps | move_slots | Observe the nodes again
          ansible.builtin.include_tasks: observe.yml
