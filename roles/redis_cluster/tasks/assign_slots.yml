---
- name: assign_slots | Assign the slots to masters in different zones
  rolecall.ops.redis_slots:
    nodes: "{{ __redis_cluster_plan.assign }}"
  register: __redis_cluster_slots

- name: assign_slots | Emit an Event for the assignment
  rolecall.ops.event:
    reason: SlotsAssigned
    message: Assigned the slots to {{ __redis_cluster_slots.assigned | rolecall.ops.redis_name_list }}.

- name: assign_slots | Observe the new masters
  ansible.builtin.import_tasks: observe.yml
