---
# A store can serve clients without these steps, so a failure is only a warning and the run continues.
- name: extras | Expand the PVCs
  when: store_undersized_pvcs | length > 0
  block:
    - name: extras | Request the new size
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
        definition:
          spec: {resources: {requests: {storage: "{{ store_resource.spec.storage.size }}"}}}
      loop: "{{ store_undersized_pvcs }}"
    - name: extras | Emit an Event about the expansion
      rolecall.ops.event:
        reason: VolumesGrown
        message: >-
          Requested {{ store_resource.spec.storage.size }} for {{ store_undersized_pvcs[:6] | join(', ') }}{{
          ' and %d more' % (store_undersized_pvcs | length - 6) if store_undersized_pvcs | length > 6 else '' }}.
  rescue:
    - name: extras | Warn that the PVCs could not be expanded
      ansible.builtin.set_fact:
        store_warnings:
          - >-
            spec.storage.size: {{ store_undersized_pvcs[0] }} could not grow.
            {{ ansible_failed_result | rolecall.ops.passing_fault or 'Put the size back, or set allowVolumeExpansion on its StorageClass.' }}

- name: extras | Reconcile the objects for the Prometheus Operator
  when: cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
  block:
    - name: extras | Apply or remove the PodMonitor and the alert rules
      kubernetes.core.k8s:
        state: "{{ 'present' if cr.spec.monitoring.prometheusOperator else 'absent' }}"
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ store_monitoring }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
    - name: extras | Note in the status whether they exist, so that they can be removed later
      rolecall.ops.report:
        status:
          prometheusObjects: "{{ cr.spec.monitoring.prometheusOperator or none }}"
  rescue:
    - name: extras | Warn that the monitoring objects could not be applied
      ansible.builtin.set_fact:
        store_warnings: >-
          {{ store_warnings | default([]) + ['spec.monitoring.prometheusOperator: the PodMonitor and alert rules could not be applied ('
             ~ ansible_failed_result.msg ~ '). If the Prometheus Operator is missing, install its CRDs, or set this to false.'] }}
      when: cr.spec.monitoring.prometheusOperator
