---
- name: steps | defragment | Defragment the member's database
  rolecall.ops.etcd_defragment:
    via: "{{ __etcd_cluster_step.via }}"
  register: __etcd_cluster_step_result

- name: steps | defragment | Emit an Event
  rolecall.ops.event:
    reason: Defragmented
    message: >-
      Defragmented {{ __etcd_cluster_step.name }}, from {{ __etcd_cluster_step.size | human_readable }}
      to {{ __etcd_cluster_step_result.size | human_readable }}.
  when: __etcd_cluster_step_result.deferred is not defined
