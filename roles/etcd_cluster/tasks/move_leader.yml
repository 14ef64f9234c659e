---
# Part of each step that would interrupt the leader. The next run checks that all members follow the new leader, and
# then takes the step again.
- name: move_leader | Transfer the leadership
  rolecall.ops.etcd_move_leader:
    via: "{{ etcd.leader }}"
    id: "{{ etcd.next_leader.id }}"
  register: store_step_result

- name: move_leader | Emit an Event
  rolecall.ops.event:
    reason: LeaderMoved
    message: Made {{ etcd.next_leader.name }} the leader so that it is safe to {{ purpose }} {{ member.name }}.
  when: store_step_result.deferred is not defined
