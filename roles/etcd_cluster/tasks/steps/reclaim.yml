---
- name: steps | reclaim | Compact all history
  rolecall.ops.etcd_compact:
    via: "{{ __etcd_cluster_step.via }}"
    revision: "{{ __etcd_cluster_step.revision }}"
  register: __etcd_cluster_compacted

- name: steps | reclaim | Defragment the member
  ansible.builtin.import_tasks: defragment.yml

- name: steps | reclaim | Record the revision, because compacting again frees nothing until a key is deleted
  rolecall.ops.report:
    status:
      reclaimedAt: "{{ cr.status.reclaimedAt | default({}) | combine({__etcd_cluster_step.name: __etcd_cluster_step.revision}) }}"
  when: __etcd_cluster_compacted.deferred is not defined and __etcd_cluster_step_result.deferred is not defined
