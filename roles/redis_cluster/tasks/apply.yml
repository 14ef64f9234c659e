---
- name: apply | Apply the configuration, Services, disruption budget, network policy and StatefulSets
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_to_apply }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_apply }}"
  when: __redis_cluster_to_apply | length > 0

- name: apply | Remove Services and policies that the spec no longer asks for
  kubernetes.core.k8s:
    state: absent
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_unwanted }}"
  when: __redis_cluster_unwanted | length > 0

- name: apply | Grow the volumes
  when: __redis_cluster_small_claims | length > 0 and __redis_cluster_accepted
  block:
    - name: apply | Ask for the new size
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ __redis_cluster_namespace }}"
        name: "{{ item }}"
        definition:
          spec: {resources: {requests: {storage: "{{ cr.spec.storage.size }}"}}}
      loop: "{{ __redis_cluster_small_claims }}"
    - name: apply | Record the growth
      rolecall.ops.event:
        reason: VolumesGrown
        message: Asked for {{ cr.spec.storage.size }} for {{ __redis_cluster_small_claims | join(', ') }}.
  rescue:
    - name: apply | Say that the class does not allow it
      ansible.builtin.set_fact:
        __redis_cluster_warnings:
          - >-
            spec.storage.size: {{ __redis_cluster_small_claims[0] }} could not grow. Put the size back, or set
            allowVolumeExpansion on its StorageClass.

- name: apply | Keep the objects for the Prometheus Operator
  when: cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
  block:
    - name: apply | Apply or remove the PodMonitor and the alert rules
      kubernetes.core.k8s:
        state: "{{ 'present' if cr.spec.monitoring.prometheusOperator else 'absent' }}"
        namespace: "{{ __redis_cluster_namespace }}"
        definition: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | from_yaml_all | list }}"
        apply: true
        server_side_apply: "{{ __redis_cluster_apply }}"
    - name: apply | Remember whether there are any to remove later
      rolecall.ops.report:
        status:
          prometheusObjects: "{{ cr.spec.monitoring.prometheusOperator or none }}"
  rescue:
    - name: apply | Say that they could not be made
      ansible.builtin.set_fact:
        __redis_cluster_warnings: >-
          {{ __redis_cluster_warnings + ['spec.monitoring.prometheusOperator: install its CRDs, or set this to false ('
             ~ ansible_failed_result.msg ~ ').'] }}
      when: cr.spec.monitoring.prometheusOperator
