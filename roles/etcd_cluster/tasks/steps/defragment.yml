---
- name: steps | defragment | Rewrite the member's database
  rolecall.ops.etcd_defragment:
    via: "{{ __etcd_cluster_step.via }}"
  register: __etcd_cluster_done

- name: steps | defragment | Record it
  rolecall.ops.event:
    reason: Defragmented
    message: >-
      Defragmented {{ __etcd_cluster_step.name }}, from {{ __etcd_cluster_step.size | human_readable }}
      to {{ __etcd_cluster_done.size | human_readable }}.
  when: __etcd_cluster_done.deferred is not defined
