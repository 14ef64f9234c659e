---
- name: apply | Apply the configuration, Services, disruption budget, network policy and StatefulSets
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_to_apply }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_server_side_apply }}"
  when: __redis_cluster_to_apply | length > 0

- name: apply | Remove Services and policies that the spec no longer asks for
  kubernetes.core.k8s:
    state: absent
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_to_delete }}"
  when: __redis_cluster_to_delete | length > 0

- name: apply | Expand the PVCs, and manage the objects for the Prometheus Operator
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: extras.yml
  when: __redis_cluster_spec_valid and (store_undersized_pvcs or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined) is truthy
  vars:
    store_undersized_pvcs: "{{ __redis_cluster_small_pvcs }}"
    store_monitoring: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | from_yaml_all | list }}"
