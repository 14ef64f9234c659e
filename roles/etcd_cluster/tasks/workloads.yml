---
# First, so that from here on no run takes this for a cluster that is still to be founded.
- name: workloads | Write the cluster's ID and version on its volume claims
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ item }}
    definition:
      metadata: {annotations: "{{ __etcd_cluster_volume_marks }}"}
  loop: "{{ (__etcd_cluster_plan.unsealed + __etcd_cluster_upgrade.unmarked) | unique }}"

- name: workloads | Take back the note of a removal that did not take place
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: data-{{ item }}
    definition:
      metadata: {annotations: {rolecall.dev/removed: null}}
  loop: "{{ __etcd_cluster_plan.spared }}"

- name: workloads | Find what differs from the plan
  ansible.builtin.set_fact:
    __etcd_cluster_to_apply: >-
      {{ (lookup('ansible.builtin.template', 'shared.yml.j2') ~ lookup('ansible.builtin.template', 'members.yml.j2'))
         | from_yaml_all | list | rolecall.ops.changed_manifests(
           __etcd_cluster_config_maps + __etcd_cluster_services + __etcd_cluster_budgets + __etcd_cluster_statefulsets) }}

- name: workloads | Provide the Services and the disruption budget
  when: __etcd_cluster_shared | length > 0
  vars:
    __etcd_cluster_shared: "{{ __etcd_cluster_to_apply | selectattr('kind', 'in', ['Service', 'PodDisruptionBudget']) }}"
  block:
    - name: workloads | Apply the Services and the disruption budget
      kubernetes.core.k8s:
        namespace: "{{ __etcd_cluster_namespace }}"
        definition: "{{ __etcd_cluster_shared }}"
        apply: true
        server_side_apply: "{{ __etcd_cluster_apply }}"
  rescue:
    - name: workloads | Go on with the members, and fail at the end
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml

- name: workloads | Apply the record of members, and each member's claim and StatefulSet
  kubernetes.core.k8s:
    namespace: "{{ __etcd_cluster_namespace }}"
    definition: "{{ __etcd_cluster_of_members }}"
    apply: true
    server_side_apply: "{{ __etcd_cluster_apply }}"
  vars:
    __etcd_cluster_of_members: "{{ __etcd_cluster_to_apply | rejectattr('kind', 'in', ['Service', 'PodDisruptionBudget']) }}"
  when: __etcd_cluster_of_members | length > 0

# A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
- name: workloads | Let clients reach the voters only, and hurry new certificates into the pods
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item.name }}"
    definition:
      metadata:
        labels: {rolecall.dev/voter: "{{ item.serves | lower }}"}
        annotations: {rolecall.dev/certificates: "{{ __etcd_cluster_system.certificates }}"}
  loop: "{{ __etcd_cluster_plan.relabel }}"

- name: workloads | Grow the volumes, and keep the objects for the Prometheus Operator
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: extras.yml
  when: __etcd_cluster_accepted and (store_small_claims or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined) is truthy
  vars:
    store_small_claims: "{{ __etcd_cluster_claims | rolecall.ops.claims_smaller_than(cr.spec.storage.size) }}"
    store_monitoring: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | from_yaml_all | list }}"
