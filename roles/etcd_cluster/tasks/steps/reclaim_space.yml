---
# Frees all that can be freed on `member`. etcd refuses writes by now, so the leadership is not transferred first.
- name: steps | reclaim_space | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: reclaim_space
      reason: ReclaimingSpace
      message: Compacting and defragmenting {{ member.name }} because the database is full.
      destructive: true
      heals: true

- name: steps | reclaim_space | Free the space
  when: store_step_allowed
  block:
    - name: steps | reclaim_space | Compact all history
      rolecall.ops.etcd_compact:
        via: "{{ member }}"
        revision: "{{ member.revision }}"
      register: __etcd_cluster_compacted

    - name: steps | reclaim_space | Defragment the member
      ansible.builtin.include_tasks: defragment_member.yml

    - name: steps | reclaim_space | Record the revision, because compacting again frees nothing until a key is deleted
      rolecall.ops.report:
        status:
          reclaimedAt: "{{ cr.status.reclaimedAt | default({}) | combine({member.name: member.revision}) }}"
      when: __etcd_cluster_compacted.deferred is not defined and store_step_result.deferred is not defined
