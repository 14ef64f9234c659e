---
- name: apply | Apply the configuration, Services, disruption budget, network policy and StatefulSets
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
  vars:
    store_manifests: "{{ __redis_server_to_apply }}"
  when: __redis_server_to_apply | length > 0

- name: apply | Remove Services and policies that the spec no longer asks for
  kubernetes.core.k8s:
    state: absent
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __redis_server_to_delete }}"
  when: __redis_server_to_delete | length > 0

- name: apply | Expand the PVCs, and manage the objects for the Prometheus Operator
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: extras.yml}
  when: store_spec_valid and (store_undersized_pvcs or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined) is truthy
  vars:
    store_undersized_pvcs: "{{ __redis_server_small_pvcs }}"
    store_monitoring: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | from_yaml_all | list }}"
