---
- name: workloads | Refuse to start a new cluster without the data that spec.restoreFrom asks for
  ansible.builtin.fail:
    msg: The cluster would start empty. Put back the task that includes restore/wait.yml.
  when: etcd.restore.awaited

- name: workloads | Refuse to admit the first clients before authentication is on
  ansible.builtin.fail:
    msg: >-
      {{ store_failures[0] | default(store_steps_held | map(attribute='hold.message') | join(' ')
           ~ ' The step that turns authentication on is held or skipped, so no client is admitted.') | trim }}
  when:
    - etcd.leader is mapping and etcd.auth_differs
    - not __etcd_cluster_members | map(attribute='pod_serves') is any

- name: workloads | Work out the objects that the members need
  ansible.builtin.set_fact:
    __etcd_cluster_workloads: >-
      {{ __etcd_cluster_members
         | rolecall.ops.etcd_workloads(etcd, __etcd_cluster_k8s, store_system_secret_desired.certificates, __etcd_cluster_upgrade.trial) }}
    __etcd_cluster_pvc_annotations: >-
      {{ (__etcd_cluster_cr.spec | rolecall.ops.etcd_pvc_annotations if store_spec_valid else __etcd_cluster_k8s.pvc_annotations)
         | combine(__etcd_cluster_upgrade.pvc_annotations, {'rolecall.dev/retain': 'true'}) }}

# This comes first, so that no later run can mistake the cluster for a new one and bootstrap it again.
- name: workloads | Annotate the PVCs with the cluster ID and the data version
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: data-{{ item }}
    definition:
      metadata: {annotations: "{{ __etcd_cluster_pvc_annotations | combine({'rolecall.dev/cluster-id': __etcd_cluster_workloads.cluster_id}) }}"}
  loop: "{{ (__etcd_cluster_workloads.missing_cluster_id + __etcd_cluster_upgrade.wrong_data_version) | unique }}"

- name: workloads | Find the objects that differ from their manifests
  ansible.builtin.set_fact:
    __etcd_cluster_changed_services: >-
      {{ lookup('ansible.builtin.template', 'services.yml.j2') | rolecall.ops.from_manifests | rolecall.ops.changed_manifests(store_services + store_pdbs) }}
    __etcd_cluster_changed_members: >-
      {{ (lookup('ansible.builtin.template', 'state.yml.j2') ~ lookup('ansible.builtin.template', 'members.yml.j2'))
         | rolecall.ops.from_manifests | rolecall.ops.changed_manifests(store_config_maps + store_statefulsets) }}

- name: workloads | Provide the Services and the PodDisruptionBudget
  when: __etcd_cluster_changed_services | length > 0
  block:
    - name: workloads | Apply the Services and the PodDisruptionBudget
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
      vars: {store_manifests: "{{ __etcd_cluster_changed_services }}"}
  rescue:
    - name: workloads | Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}

- name: workloads | Apply the state ConfigMap, and the StatefulSets of the members that have started
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
  when: __etcd_cluster_changed_members | length > 0 and store_manifests | length > 0
  vars: {store_manifests: "{{ __etcd_cluster_changed_members | rejectattr('metadata.name', 'in', __etcd_cluster_workloads.new_objects) }}"}

# If a quota refuses them, the other members are still healed, and a smaller size removes the new one.
- name: workloads | Provide the new members
  when: __etcd_cluster_workloads.new_objects | length > 0
  block:
    - name: workloads | Apply each new member's PVC and StatefulSet
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
      when: store_manifests | length > 0
      vars: {store_manifests: "{{ __etcd_cluster_changed_members | selectattr('metadata.name', 'in', __etcd_cluster_workloads.new_objects) }}"}
  rescue:
    - name: workloads | Continue without them, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}

- name: workloads | Emit an Event for the phase of an upgrade that has just been stored
  rolecall.ops.event:
    type: "{{ __etcd_cluster_upgrade.event.type }}"
    reason: "{{ __etcd_cluster_upgrade.event.reason }}"
    message: "{{ __etcd_cluster_upgrade.event.message }}"
  when: __etcd_cluster_upgrade.event is mapping

- name: workloads | Let the pods that have bootstrapped the cluster only join it from now on
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    definition:
      metadata:
        annotations: {rolecall.dev/cluster-id: "{{ __etcd_cluster_workloads.cluster_id }}", rolecall.dev/initial-cluster-state: existing}
  loop: "{{ __etcd_cluster_workloads.could_bootstrap }}"

# A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
- name: workloads | Label the voters for the client Service, and make the kubelet refresh the certificates
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item.name }}"
    definition:
      metadata:
        labels: {rolecall.dev/voter: "{{ item.serves | lower }}"}
        annotations: {rolecall.dev/certificates: "{{ store_system_secret_desired.certificates }}"}
  loop: "{{ __etcd_cluster_workloads.relabel }}"

- name: workloads | Expand the PVCs, and manage the PodMonitor and the PrometheusRule
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: extras.yml}
  when: store_spec_valid and (store_undersized_pvcs or cr.spec.monitoring.prometheusOperator or cr.status.prometheusObjects is defined) is truthy
  vars:
    store_undersized_pvcs: "{{ __etcd_cluster_member_pvcs | rolecall.ops.pvcs_smaller_than(store_resource.spec.storage.size) }}"
    store_monitoring: "{{ lookup('ansible.builtin.template', 'monitoring.yml.j2') | rolecall.ops.from_manifests }}"
