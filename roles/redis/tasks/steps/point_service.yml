---
- name: steps | point_service | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: point_service
      reason: WaitingForFailover
      message: Pointing the Service at {{ redis.primary.pod }}.
      heals: true

- name: steps | point_service | Point the Service at the primary
  ansible.builtin.include_tasks: select_pod.yml
  when: store_step_allowed
  vars:
    __redis_successor: "{{ redis.primary }}"
