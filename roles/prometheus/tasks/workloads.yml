---
- name: workloads | Apply the StatefulSet and the Service
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __prometheus_to_apply }}"
    apply: true
    server_side_apply: "{{ __prometheus_apply }}"
  vars:
    __prometheus_rendered: "{{ lookup('ansible.builtin.template', 'workloads.yml.j2') | from_yaml_all | list }}"
    __prometheus_to_apply: >-
      {{ [__prometheus_rendered[0] | rolecall.ops.override_pod(__prometheus_pod_from_spec, cr.spec.podTemplate | default({})), __prometheus_rendered[1]] }}
  register: __prometheus_applied

- name: workloads | Keep the StatefulSet as it is now
  ansible.builtin.set_fact:
    __prometheus_statefulset: "{{ __prometheus_applied.result.results[0].result }}"

- name: workloads | Grow the volumes
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    definition:
      spec: {resources: {requests: {storage: "{{ cr.spec.storage.size }}"}}}
  loop: "{{ __prometheus_claims | rolecall.ops.claims_smaller_than(cr.spec.storage.size) }}"
  register: __prometheus_grown
  ignore_errors: true  # the server goes on as it is, and so must its reloads

- name: workloads | Say that they could not grow
  rolecall.ops.event:
    type: Warning
    reason: VolumesNotGrown
    message: "spec.storage.size: put the size back, or set allowVolumeExpansion on the StorageClass."
  when: __prometheus_grown.failed | default(false) and __prometheus_grown | rolecall.ops.passing_fault is falsy
