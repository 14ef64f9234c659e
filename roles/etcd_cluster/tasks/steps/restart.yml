---
- name: steps | restart | Evict the pod of a member that the quorum counts on
  rolecall.ops.evict_pod:
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.name }}"
    uid: "{{ __etcd_cluster_step.uid }}"
  when: __etcd_cluster_step.evict
  register: __etcd_cluster_done

- name: steps | restart | Delete the pod of one that is broken or alone, which no budget would let go
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.name }}"
    delete_options:
      preconditions: {uid: "{{ __etcd_cluster_step.uid }}"}
  when: not __etcd_cluster_step.evict

- name: steps | restart | Record it
  rolecall.ops.event:
    type: "{{ 'Warning' if __etcd_cluster_step.outage else 'Normal' }}"
    reason: "{{ 'RestartingLoneMember' if __etcd_cluster_step.outage else 'Restarting' }}"
    message: >-
      Restarting {{ __etcd_cluster_step.name }},
      {{ __etcd_cluster_step.why }}{{ '; clients wait until it is back' if __etcd_cluster_step.outage else '' }}.
  when: __etcd_cluster_done.deferred is not defined
