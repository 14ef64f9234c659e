---
# A failure here must not stop a move, so it is only reported.
- name: update_guards | Apply and delete the guards
  block:
    - name: update_guards | Apply those that differ from their manifests
      kubernetes.core.k8s:
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __backup_guard_changes.apply }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
      when: __backup_guard_changes.apply | length > 0

    - name: update_guards | Keep the store's pod settings on the PVC, for when the store is deleted
      kubernetes.core.k8s:
        state: patched
        merge_type: [merge]
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __backup_guard_changes.patch }}"
      when: __backup_guard_changes.patch | length > 0

    - name: update_guards | Delete those whose node has no backups any more, which lets its drain end
      kubernetes.core.k8s:
        state: absent
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __backup_guard_changes.delete }}"
      when: __backup_guard_changes.delete | length > 0

    - name: update_guards | Say why a guard does not run
      ansible.builtin.set_fact:
        __backup_guard_reason: "{{ 'CannotGuard' if __backup_refusal else 'GuardNotRunning' }}"
        __backup_guard_problem: >-
          A drain may leave PVC {{ __backup_pvc_name }} behind, because the pod {{ item.metadata.name }}-0 does not run.
          {{ 'Kubernetes refuses it: ' ~ __backup_refusal if __backup_refusal
             else 'If this lasts, run `kubectl -n ' ~ cr.metadata.namespace ~ ' describe pod/' ~ item.metadata.name ~ '-0`.' }}
      loop: "{{ __backup_guard_changes.apply | selectattr('kind', 'eq', 'StatefulSet') | list + __backup_guards.not_running }}"
      loop_control: {label: "{{ item.metadata.name }}"}
      when: item.metadata.name not in __backup_guard_changes.delete | map(attribute='metadata.name')
      vars:
        __backup_refusal: >-
          {{ item | rolecall.ops.pod_refusal(query('kubernetes.core.k8s', api_version='v1', kind='Event', namespace=cr.metadata.namespace,
                                                   field_selector='involvedObject.name=' ~ item.metadata.name))
             if item.status is defined else '' }}
  rescue:
    - name: update_guards | Quote the refusal
      ansible.builtin.set_fact:
        __backup_guard_reason: CannotGuard
        __backup_guard_problem: "A drain may leave PVC {{ __backup_pvc_name }} behind: {{ ansible_failed_result | rolecall.ops.failure_message }}"
