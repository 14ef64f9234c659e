---
# Deletes what is left of `member`, which etcd no longer lists. Its ID can never rejoin, so its data is useless.
- name: steps | discard_member | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: discard_member
      reason: RemovingMember
      message: Deleting the pod and PVC of {{ member.name }} because it is no longer a member.
      destructive: true
      heals: true

- name: steps | discard_member | Discard the member
  when: store_step_allowed
  block:
    - name: steps | discard_member | Delete the StatefulSet, the pod and the PVC
      rolecall.ops.etcd_discard_member:
        via: "{{ etcd.leader }}"
        name: "{{ member.name }}"
        node_down: "{{ member.node_down }}"
      register: store_step_result
