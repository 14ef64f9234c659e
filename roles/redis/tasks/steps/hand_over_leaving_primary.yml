---
- name: steps | hand_over_leaving_primary | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: hand_over_leaving_primary
      reason: ScalingIn
      message: Promoting {{ redis.successors_of_leaving_primary[0].pod }}, so that the former primary can be removed.
      hooks:
        failover: [{from: "{{ redis.primary.pod }}", to: "{{ redis.successors_of_leaving_primary[0].pod }}"}]

- name: steps | hand_over_leaving_primary | Hand over
  ansible.builtin.include_tasks: hand_over.yml
  when: store_step_allowed
  vars:
    __redis_successor: "{{ redis.successors_of_leaving_primary[0] }}"
    __redis_why: so that the former primary can be removed
