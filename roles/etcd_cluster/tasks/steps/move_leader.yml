---
- name: steps | move_leader | Transfer the leadership
  rolecall.ops.etcd_move_leader:
    via: "{{ __etcd_cluster_step.via }}"
    id: "{{ __etcd_cluster_step.id }}"
  register: __etcd_cluster_step_result

- name: steps | move_leader | Emit an Event
  rolecall.ops.event:
    reason: LeaderMoved
    message: Made {{ __etcd_cluster_step.name }} the leader {{ __etcd_cluster_step.why }}.
  when: __etcd_cluster_step_result.deferred is not defined
