---
- name: steps | hand_over_on_request | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: hand_over_on_request
      reason: FailingOver
      message: Promoting {{ mysql.requested_successors[0].pod }}, as requested.
      hooks:
        failover: [{from: "{{ mysql.primary.pod }}", to: "{{ mysql.requested_successors[0].pod }}"}]

- name: steps | hand_over_on_request | Hand over
  ansible.builtin.include_tasks: hand_over.yml
  when: store_step_allowed
  vars:
    __mysql_successor: "{{ mysql.requested_successors[0] }}"
    __mysql_why: as requested
