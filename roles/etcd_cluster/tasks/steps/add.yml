---
- name: steps | add | Announce a learner, which gets its volume and pod in the next run
  rolecall.ops.etcd_add_learner:
    via: "{{ __etcd_cluster_step.via }}"
    peer_url: "{{ cr | rolecall.ops.etcd_peer_url(__etcd_cluster_plan.next) }}"
  register: __etcd_cluster_done

- name: steps | add | Record it
  rolecall.ops.event:
    reason: LearnerAdded
    message: Added {{ __etcd_cluster_name }}-etcd-{{ __etcd_cluster_plan.next }}-0 as a learner.
  when: __etcd_cluster_done.deferred is not defined
