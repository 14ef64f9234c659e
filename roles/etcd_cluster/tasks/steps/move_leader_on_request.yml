---
# Gives the leadership to `member`.
- name: steps | move_leader_on_request | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: move_leader_on_request
      reason: FailingOver
      message: Moving the leadership to {{ member.name }}, as requested.
      hooks:
        failover: [{from: "{{ etcd.leader.name }}", to: "{{ member.name }}"}]

- name: steps | move_leader_on_request | Transfer the leadership
  when: store_step_allowed
  rolecall.ops.etcd_move_leader:
    via: "{{ etcd.leader }}"
    id: "{{ member.id }}"
  register: store_step_result
