---
# Returns the free space in the database of `member` to its volume. The member serves no clients meanwhile.
- name: steps | defragment | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: defragment
      reason: "{{ 'MovingLeader' if member.leader and etcd.next_leader else 'Defragmenting' }}"
      message: Defragmenting {{ member.name }} because much of its database is free space.
      hooks:
        failover: "{{ [{'from': member.name, 'to': etcd.next_leader.name}] if member.leader and etcd.next_leader else [] }}"

- name: steps | defragment | If the member leads, only transfer the leadership in this run
  ansible.builtin.include_tasks: move_leader.yml
  when: store_step_allowed and member.leader and etcd.next_leader is mapping
  vars: {purpose: defragment}

- name: steps | defragment | Defragment the member
  when: store_step_allowed and not (member.leader and etcd.next_leader)
  block:
    - name: steps | defragment | Defragment the database
      ansible.builtin.include_tasks: defragment_member.yml
