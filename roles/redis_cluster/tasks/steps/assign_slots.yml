---
- name: steps | assign_slots | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: assign_slots
      reason: Forming
      message: Assigning the slots to {{ redis.first_masters | map(attribute='pod') | rolecall.ops.redis_name_list }}.

- name: steps | assign_slots | Assign the slots
  when: store_step_allowed
  block:
    - name: steps | assign_slots | Assign the slots to masters in different zones
      rolecall.ops.redis_slots:
        nodes: "{{ redis.first_masters }}"
      register: __redis_cluster_slots

    - name: steps | assign_slots | Emit an Event
      rolecall.ops.event:
        reason: SlotsAssigned
        message: Assigned the slots to {{ __redis_cluster_slots.assigned | rolecall.ops.redis_name_list }}.
