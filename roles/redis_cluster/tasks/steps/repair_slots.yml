---
- name: steps | repair_slots | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: repair_slots
      reason: OpenSlots
      message: Repairing an interrupted slot move.
      destructive: true
      heals: true
      shares_view: true

- name: steps | repair_slots | Repair the move
  when: store_step_allowed
  block:
    - name: steps | repair_slots | Finish the move or roll it back, and close the open slots
      rolecall.ops.redis_repair_slots:
        nodes: "{{ redis.masters }}"
        gone: "{{ redis.unknown_node_ids }}"
      register: __redis_cluster_repaired

    - name: steps | repair_slots | Emit an Event
      rolecall.ops.event:
        reason: SlotsRepaired
        message: >-
          Repaired {{ __redis_cluster_repaired.repaired }} open slots, {{ __redis_cluster_repaired.taken_back }} of them
          by rolling the move back.
  rescue:
    - name: steps | repair_slots | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
