---
- name: steps | promote | Give the learner its vote
  rolecall.ops.etcd_promote:
    via: "{{ __etcd_cluster_step.via }}"
    id: "{{ __etcd_cluster_step.id }}"
  register: __etcd_cluster_done

- name: steps | promote | Record it
  rolecall.ops.event:
    reason: MemberPromoted
    message: Promoted {{ __etcd_cluster_step.name }}, {{ __etcd_cluster_step.why }}.
  when: __etcd_cluster_done.deferred is not defined
