---
- name: reshard | Move slots straight to their final owners, for a few seconds
  rolecall.ops.redis_move_slots:
    nodes: "{{ __redis_cluster_plan.masters }}"
    moves: "{{ __redis_cluster_moves.moves }}"
    method: "{{ redis_cluster_migration }}"
    seconds: "{{ redis_cluster_batch_seconds }}"
  register: __redis_cluster_moved

- name: reshard | Record the batch
  rolecall.ops.event:
    reason: SlotsMoved
    message: Moved {{ __redis_cluster_moved.moved }} slots by {{ __redis_cluster_moved.method }} migration.
  when: __redis_cluster_moved.moved > 0

- name: reshard | Observe the new owners
  ansible.builtin.import_tasks: observe.yml

- name: reshard | End the run
  ansible.builtin.import_tasks: finish.yml
