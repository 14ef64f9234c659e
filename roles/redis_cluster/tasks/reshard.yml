---
- name: reshard | Wait for any slot move that an interrupted run left running
  rolecall.ops.redis_repair_slots:
    nodes: "{{ __redis_cluster_plan.masters }}"

- name: reshard | Measure the slots, and plan moves that fit in memory
  rolecall.ops.redis_plan_moves:
    nodes: "{{ __redis_cluster_plan.masters }}"
    method: "{{ redis_cluster_migration }}"
  register: __redis_cluster_move_plan

- name: reshard | Move slots to their final owners, for a few seconds
  rolecall.ops.redis_move_slots:
    nodes: "{{ __redis_cluster_plan.masters }}"
    moves: "{{ __redis_cluster_move_plan.moves }}"
    method: "{{ redis_cluster_migration }}"
    seconds: "{{ redis_cluster_batch_seconds }}"
  when: __redis_cluster_move_plan.moves | length > 0
  register: __redis_cluster_moved

# A run that moved some slots reports no refusal, because the next run may find another place for the rest.
- name: reshard | Save the reason why no slot can move, for the status
  ansible.builtin.set_fact:
    __redis_cluster_reshard_refusal: "{{ __redis_cluster_moved.refusal | default(__redis_cluster_move_plan.refusal) }}"
  when: __redis_cluster_moved.moved | default(0) == 0

- name: reshard | End the run after a batch
  when: __redis_cluster_moved.moved | default(0) > 0
  block:
    - name: reshard | Emit an Event for the batch
      rolecall.ops.event:
        reason: SlotsMoved
        message: Moved {{ __redis_cluster_moved.moved }} slots by {{ __redis_cluster_moved.method }} migration.

    - name: reshard | Observe the new owners
      ansible.builtin.include_tasks: observe.yml

    - name: reshard | End the run
      ansible.builtin.include_tasks: finish.yml
