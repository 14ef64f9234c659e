---
- name: check_volumes | Check the PVCs against the record and the spec
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_volumes.yml}
  vars:
    # A restored cluster starts from one volume, with no StatefulSet yet.
    store_volume_count: "{{ 1 if store_record.restore.phase | default('') == 'Growing' else cr.spec.size }}"
    store_has_statefulsets: "{{ store_statefulsets | length > 0 }}"
    store_has_secret: "{{ store_system_secret is truthy or store_record.restore.phase | default('') == 'Growing' }}"
    store_may_restore: >-
      {{ cr.spec.healing.restoreAutomatically
         or (store_record | rolecall.ops.restore_requests(cr, __etcd_cluster_restores)).wanted is mapping }}

- name: check_volumes | End the run without starting a member if the check failed
  ansible.builtin.meta: end_role
  when: store_start_blocker is mapping

- name: check_volumes | Clean up after an earlier cluster of this name whose PVCs were deleted
  when: "'version' in __etcd_cluster_state and not (store_pvcs or __etcd_cluster_k8s.bootstrapped or store_statefulsets)"
  block:
    - name: check_volumes | Delete the earlier cluster's ConfigMap
      kubernetes.core.k8s:
        state: absent
        kind: ConfigMap
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ cr.metadata.name }}-etcd-members"
    - name: check_volumes | Requeue at once
      rolecall.ops.report:
        ready: false
        reason: Bootstrapping
        message: Removing what is left of an earlier cluster of this name.
        requeue_after: 10ms
    - name: check_volumes | End the run
      ansible.builtin.meta: end_role
