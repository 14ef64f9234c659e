---
# This comes first, so that no later run can mistake the cluster for a new one and bootstrap it again.
- name: workloads | Annotate the PVCs with the cluster ID and the data version
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ item }}
    definition:
      metadata: {annotations: "{{ __etcd_cluster_pvc_annotations }}"}
  loop: "{{ (__etcd_cluster_plan.missing_cluster_id + __etcd_cluster_upgrade.wrong_data_version) | unique }}"

- name: workloads | Clear the annotation of a removal that did not happen
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ item }}
    definition:
      metadata: {annotations: {rolecall.dev/removed: null}}
  loop: "{{ __etcd_cluster_plan.removal_cancelled }}"

- name: workloads | Find the objects that differ from the plan
  ansible.builtin.set_fact:
    __etcd_cluster_changed_manifests: >-
      {{ (lookup('ansible.builtin.template', 'shared.yml.j2') ~ lookup('ansible.builtin.template', 'members.yml.j2'))
         | from_yaml_all | list | rolecall.ops.changed_manifests(
           __etcd_cluster_config_maps + __etcd_cluster_services + __etcd_cluster_pdbs + __etcd_cluster_statefulsets) }}

- name: workloads | Provide the Services and the PodDisruptionBudget
  when: __etcd_cluster_shared_manifests | length > 0
  vars:
    __etcd_cluster_shared_manifests: "{{ __etcd_cluster_changed_manifests | selectattr('kind', 'in', ['Service', 'PodDisruptionBudget']) }}"
  block:
    - name: workloads | Apply the Services and the PodDisruptionBudget
      kubernetes.core.k8s:
        namespace: "{{ __etcd_cluster_namespace }}"
        definition: "{{ __etcd_cluster_shared_manifests }}"
        apply: true
        server_side_apply: "{{ __etcd_cluster_server_side_apply }}"
  rescue:
    - name: workloads | Continue, and fail at the end of the run
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml

- name: workloads | Apply the state ConfigMap, and each member's PVC and StatefulSet
  kubernetes.core.k8s:
    namespace: "{{ __etcd_cluster_namespace }}"
    definition: "{{ __etcd_cluster_member_manifests }}"
    apply: true
    server_side_apply: "{{ __etcd_cluster_server_side_apply }}"
  vars:
    __etcd_cluster_member_manifests: "{{ __etcd_cluster_changed_manifests | rejectattr('kind', 'in', ['Service', 'PodDisruptionBudget']) }}"
  when: __etcd_cluster_member_manifests | length > 0

# A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
- name: workloads | Label the voters for the client Service, and make the kubelet refresh the certificates
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item.name }}"
    definition:
      metadata:
        labels: {rolecall.dev/voter: "{{ item.serves | lower }}"}
        annotations: {rolecall.dev/certificates: "{{ __etcd_cluster_system_secret_desired.certificates }}"}
  loop: "{{ __etcd_cluster_plan.relabel }}"

- name: workloads | Expand the PVCs, and manage the PodMonitor and the PrometheusRule
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: extras.yml
  when: __etcd_cluster_spec_valid and (store_undersized_pvcs or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined) is truthy
  vars:
    store_undersized_pvcs: "{{ __etcd_cluster_member_pvcs | rolecall.ops.pvcs_smaller_than(cr.spec.storage.size) }}"
    store_monitoring: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | from_yaml_all | list }}"
