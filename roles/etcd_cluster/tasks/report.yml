---
- name: report | Judge the health of the cluster
  ansible.builtin.set_fact:
    __etcd_cluster_health: "{{ __etcd_cluster_members | rolecall.ops.etcd_health(__etcd_cluster_plan, cr, __etcd_cluster_notes) }}"
  vars:
    __etcd_cluster_notes:
      problems: "{{ __etcd_cluster_problems }}"
      warnings: "{{ store_warnings | default([]) }}"
      quota: "{{ __etcd_cluster_quota }}"
      deferred: "{{ __etcd_cluster_done.deferred | default(none) }}"
      rotating: "{{ __etcd_cluster_system != __etcd_cluster_stored }}"

- name: report | Publish the members, their roles and their health
  rolecall.ops.report:
    ready: "{{ __etcd_cluster_health.ready }}"
    stalled: "{{ __etcd_cluster_health.stalled }}"
    reason: "{{ __etcd_cluster_health.reason }}"
    message: "{{ __etcd_cluster_health.message }}"
    conditions: "{{ __etcd_cluster_health.conditions }}"
    status: "{{ __etcd_cluster_health.status | combine({'warnings': __etcd_cluster_faults or none}) }}"
    requeue_after: "{{ __etcd_cluster_health.requeue_after or (__etcd_cluster_timers | min ~ 's' if __etcd_cluster_timers else omit) }}"
