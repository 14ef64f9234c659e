---
- name: workloads | Render the StatefulSets and the other objects
  ansible.builtin.set_fact:
    __mysql_statefulsets: "{{ __mysql_rendered }}"
    __mysql_to_apply: >-
      {{ (lookup('ansible.builtin.template', 'shared.yml.j2') | rolecall.ops.from_manifests
          + __mysql_rendered | rejectattr('metadata.uid', 'defined') | list)
         | rolecall.ops.changed_manifests(store_config_maps + store_services + store_pdbs + store_statefulsets) }}
    __mysql_small_pvcs: "{{ store_pvcs | rolecall.ops.pvcs_smaller_than(store_resource.spec.storage.size) }}"
  vars:
    __mysql_rendered: >-
      {{ __mysql_model | rolecall.ops.mysql_statefulsets(__mysql_layout.numbers, store_statefulsets)
         | rolecall.ops.mysql_pinned({'statefulsets': store_statefulsets, 'pvcs': store_pvcs}, __mysql_releases,
                                     store_record.primary.pod | default(''), mysql_cluster_repository) }}

- name: workloads | Apply the configuration, the Services, the disruption budget and the StatefulSets
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
  when: __mysql_to_apply | length > 0
  vars:
    store_manifests: "{{ __mysql_to_apply }}"

- name: workloads | Note which pod the Service selects
  ansible.builtin.set_fact:
    __mysql_selected: "{{ store_record.primary.pod | default(none) }}"

- name: workloads | Expand the PVCs, and manage the objects for the Prometheus Operator
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: extras.yml}
  when: __mysql_small_pvcs | length > 0 or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined
  vars:
    store_undersized_pvcs: "{{ __mysql_small_pvcs }}"
    store_monitoring: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | rolecall.ops.from_manifests }}"
