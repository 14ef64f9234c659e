---
# A leader with a quorum has said that this is no member. Its ID is banned, so its data is of no use.
- name: steps | discard | Delete the StatefulSet, and with it the pod
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.statefulset }}"

- name: steps | discard | Delete the pod at once if its node will never confirm
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.name }}"
    delete_options: {gracePeriodSeconds: 0}
  when: __etcd_cluster_step.host_down

- name: steps | discard | Delete the volume claim
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ __etcd_cluster_step.name }}
