---
- name: steps | remove | Note on its claim that this removal is ours, since no other volume is ever deleted
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ __etcd_cluster_step.name }}
    definition:
      metadata: {annotations: {rolecall.dev/removed: "true"}}
  when: __etcd_cluster_step.has_claim

- name: steps | remove | Take the member out; its pod and volume go in the next run
  rolecall.ops.etcd_remove_member:
    via: "{{ __etcd_cluster_step.via }}"
    id: "{{ __etcd_cluster_step.id }}"
  register: __etcd_cluster_done

- name: steps | remove | Record it
  rolecall.ops.event:
    reason: MemberRemoved
    message: Removed {{ __etcd_cluster_step.name }}, {{ __etcd_cluster_step.why }}.
  when: __etcd_cluster_done.deferred is not defined
