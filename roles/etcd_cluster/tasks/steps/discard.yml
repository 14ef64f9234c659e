---
# A leader with a quorum no longer lists this member. Its ID can never rejoin, so its data is useless.
- name: steps | discard | Delete the StatefulSet, and with it the pod
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.statefulset }}"

- name: steps | discard | Force-delete the pod if its node is down and cannot confirm the deletion
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ __etcd_cluster_step.name }}"
    delete_options: {gracePeriodSeconds: 0}
  when: __etcd_cluster_step.node_down

- name: steps | discard | Delete the PVC
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ __etcd_cluster_step.name }}
