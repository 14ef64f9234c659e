---
# A refusal here must not stop a move, so it only adds to __backup_guard_problems.
- name: update_guards | Apply and delete the guards
  block:
    - name: update_guards | Delete those that are replaced, or whose node has no backups any more, which lets its drain end
      kubernetes.core.k8s:
        state: absent
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __backup_guards.delete }}"
      when: __backup_guards.delete | length > 0

    - name: update_guards | Apply those that differ from their manifests
      kubernetes.core.k8s:
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __backup_guards.apply }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
      when: __backup_guards.apply | length > 0

    - name: update_guards | Say why a guard does not run
      ansible.builtin.set_fact:
        __backup_guard_problems: "{{ __backup_guard_problems + [__backup_problem] }}"
      loop: "{{ __backup_guards.not_running }}"
      loop_control: {label: "{{ item.name }}"}
      vars:
        __backup_refusal: >-
          {{ item.workload | rolecall.ops.pod_refusal(query('kubernetes.core.k8s', api_version='v1', kind='Event', namespace=cr.metadata.namespace,
                                                            field_selector='involvedObject.name=' ~ item.name))
             if item.workload else '' }}
        __backup_problem:
          unguarded: "{{ none if item.is_replacement else item.id }}"
          is_refused: "{{ __backup_refusal is truthy }}"
          message: >-
            The pod {{ item.name }}-0 does not run,
            so {{ 'the guard with the earlier settings stays' if item.is_replacement else 'a drain may leave PVC ' ~ __backup_pvc_name ~ ' behind' }}.
            {{ 'Kubernetes refuses it: ' ~ __backup_refusal if __backup_refusal
               else 'If this lasts, run `kubectl -n ' ~ cr.metadata.namespace ~ ' describe pod/' ~ item.name ~ '-0`.' }}
  rescue:
    - name: update_guards | Fail and retry if the API error is transient
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy

    - name: update_guards | Quote the refusal
      ansible.builtin.set_fact:
        __backup_guard_problems:
          - is_refused: true
            message: >-
              {{ 'A drain may leave PVC ' ~ __backup_pvc_name ~ ' behind' if __backup_guards.not_running | rejectattr('is_replacement') | list
                 else 'The guard of PVC ' ~ __backup_pvc_name ~ ' keeps its earlier settings' }}:
              {{ ansible_failed_result | rolecall.ops.failure_message }}
