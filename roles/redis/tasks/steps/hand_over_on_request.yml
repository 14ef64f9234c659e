---
- name: steps | hand_over_on_request | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: hand_over_on_request
      reason: FailingOver
      message: Promoting {{ redis.requested_successors[0].pod }}, as requested.
      hooks:
        failover: [{from: "{{ redis.primary.pod }}", to: "{{ redis.requested_successors[0].pod }}"}]

- name: steps | hand_over_on_request | Hand over
  ansible.builtin.include_tasks: hand_over.yml
  when: store_step_allowed
  vars:
    __redis_successor: "{{ redis.requested_successors[0] }}"
    __redis_why: as requested
