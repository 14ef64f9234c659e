---
- name: steps | promote | Promote the learner to a voter
  rolecall.ops.etcd_promote:
    via: "{{ __etcd_cluster_step.via }}"
    id: "{{ __etcd_cluster_step.id }}"
  register: __etcd_cluster_step_result

- name: steps | promote | Emit an Event
  rolecall.ops.event:
    reason: MemberPromoted
    message: Promoted {{ __etcd_cluster_step.name }} {{ __etcd_cluster_step.why }}.
  when: __etcd_cluster_step_result.deferred is not defined
