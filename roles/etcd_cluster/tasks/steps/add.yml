---
- name: steps | add | Announce a learner to etcd; the next run creates its PVC and pod
  rolecall.ops.etcd_add_learner:
    via: "{{ __etcd_cluster_step.via }}"
    peer_url: "{{ cr | rolecall.ops.etcd_peer_url(__etcd_cluster_plan.next) }}"
  register: __etcd_cluster_step_result

- name: steps | add | Emit an Event
  rolecall.ops.event:
    reason: LearnerAdded
    message: Added {{ __etcd_cluster_name }}-etcd-{{ __etcd_cluster_plan.next }}-0 as a learner.
  when: __etcd_cluster_step_result.deferred is not defined
