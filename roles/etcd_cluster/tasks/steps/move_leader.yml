---
- name: steps | move_leader | Hand the leadership over
  rolecall.ops.etcd_move_leader:
    via: "{{ __etcd_cluster_step.via }}"
    id: "{{ __etcd_cluster_step.id }}"
  register: __etcd_cluster_done

- name: steps | move_leader | Record it
  rolecall.ops.event:
    reason: LeaderMoved
    message: Made {{ __etcd_cluster_step.name }} the leader, {{ __etcd_cluster_step.why }}.
  when: __etcd_cluster_done.deferred is not defined
