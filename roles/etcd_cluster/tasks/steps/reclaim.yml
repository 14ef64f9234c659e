---
- name: steps | reclaim | Drop all history
  rolecall.ops.etcd_compact:
    via: "{{ __etcd_cluster_step.via }}"
    revision: "{{ __etcd_cluster_step.revision }}"
  register: __etcd_cluster_compacted

- name: steps | reclaim | Give the space back
  ansible.builtin.import_tasks: defragment.yml

- name: steps | reclaim | Remember that nothing more is to be gained until a key is deleted
  rolecall.ops.report:
    status:
      reclaimedAt: "{{ cr.status.reclaimedAt | default({}) | combine({__etcd_cluster_step.name: __etcd_cluster_step.revision}) }}"
  when: __etcd_cluster_compacted.deferred is not defined and __etcd_cluster_done.deferred is not defined
