---
- name: steps | restart | Evict the pod of a healthy member, which respects the PodDisruptionBudget
  rolecall.ops.evict_pod:
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.name }}"
    uid: "{{ __etcd_cluster_step.uid }}"
  when: __etcd_cluster_step.evict
  register: __etcd_cluster_step_result

- name: steps | restart | Delete the pod of a broken or only member, whose eviction would be refused
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.name }}"
    delete_options:
      preconditions: {uid: "{{ __etcd_cluster_step.uid }}"}
  when: not __etcd_cluster_step.evict

- name: steps | restart | Emit an Event
  rolecall.ops.event:
    type: "{{ 'Warning' if __etcd_cluster_step.outage else 'Normal' }}"
    reason: "{{ 'RestartingLoneMember' if __etcd_cluster_step.outage else 'Restarting' }}"
    message: >-
      Restarting {{ __etcd_cluster_step.name }}
      {{ __etcd_cluster_step.why }}{{ '. It is the only member, so clients wait until it is back' if __etcd_cluster_step.outage else '' }}.
  when: __etcd_cluster_step_result.deferred is not defined
