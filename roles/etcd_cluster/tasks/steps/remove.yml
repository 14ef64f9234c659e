---
- name: steps | remove | Annotate the PVC as removed, because only such a PVC may be deleted later
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ __etcd_cluster_step.name }}
    definition:
      metadata: {annotations: {rolecall.dev/removed: "true"}}
  when: __etcd_cluster_step.has_pvc

- name: steps | remove | Remove the member from etcd; the next run deletes its pod and PVC
  rolecall.ops.etcd_remove_member:
    via: "{{ __etcd_cluster_step.via }}"
    id: "{{ __etcd_cluster_step.id }}"
  register: __etcd_cluster_step_result

- name: steps | remove | Emit an Event
  rolecall.ops.event:
    reason: MemberRemoved
    message: Removed {{ __etcd_cluster_step.name }} {{ __etcd_cluster_step.why }}.
  when: __etcd_cluster_step_result.deferred is not defined
