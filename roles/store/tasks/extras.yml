---
# A store serves without these, so a failure is a warning and does not end the run.
- name: extras | Grow the volumes
  when: store_small_claims | length > 0
  block:
    - name: extras | Ask for the new size
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
        definition:
          spec: {resources: {requests: {storage: "{{ cr.spec.storage.size }}"}}}
      loop: "{{ store_small_claims }}"
    - name: extras | Record the growth
      rolecall.ops.event:
        reason: VolumesGrown
        message: Asked for {{ cr.spec.storage.size }} for {{ store_small_claims | join(', ') }}.
  rescue:
    - name: extras | Say why they could not
      ansible.builtin.set_fact:
        store_warnings:
          - >-
            spec.storage.size: {{ store_small_claims[0] }} could not grow.
            {{ ansible_failed_result | rolecall.ops.passing_fault or 'Put the size back, or set allowVolumeExpansion on its StorageClass.' }}

- name: extras | Keep the objects for the Prometheus Operator
  when: cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
  block:
    - name: extras | Apply or remove the PodMonitor and the alert rules
      kubernetes.core.k8s:
        state: "{{ 'present' if cr.spec.monitoring.prometheusOperator else 'absent' }}"
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ store_monitoring }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
    - name: extras | Remember whether there are any to remove later
      rolecall.ops.report:
        status:
          prometheusObjects: "{{ cr.spec.monitoring.prometheusOperator or none }}"
  rescue:
    - name: extras | Say that they could not be made
      ansible.builtin.set_fact:
        store_warnings: >-
          {{ store_warnings | default([]) + ['spec.monitoring.prometheusOperator: install its CRDs, or set this to false ('
             ~ ansible_failed_result.msg ~ ').'] }}
      when: cr.spec.monitoring.prometheusOperator
