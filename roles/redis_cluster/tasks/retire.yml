---
# Later runs forget these node IDs, once the pods are gone.
- name: retire | Wait for any slot move that an interrupted run left running
  rolecall.ops.redis_repair_slots:
    nodes: "{{ __redis_cluster_plan.all_masters }}"
  when: __redis_cluster_formed

- name: retire | Check again that the pods own no slots
  ansible.builtin.import_tasks: observe.yml

# The PVCs go first, because a leftover PVC would bring its pod back. Kubernetes keeps each until its pod is gone.
- name: retire | Delete the pods' PVCs
  kubernetes.core.k8s: &delete_pvc
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __redis_cluster_namespace }}"
    name: data-{{ item }}
  loop: "{{ __redis_cluster_plan.remove_pods | map(attribute='pods') | flatten }}"

- name: retire | Delete the StatefulSets of shards that are removed entirely
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ __redis_cluster_name }}-shard-{{ item.shard }}"
  loop: "{{ __redis_cluster_plan.remove_pods | rejectattr('stay') }}"

- name: retire | Scale down the StatefulSets of the other shards
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: >-
      {{ __redis_cluster_statefulsets | selectattr('metadata.name', 'eq', __redis_cluster_name ~ '-shard-' ~ item.shard)
         | map('combine', {'spec': {'replicas': item.stay}}, recursive=true) | list | rolecall.ops.changed_manifests([]) }}
    apply: true
    server_side_apply: "{{ __redis_cluster_server_side_apply }}"
  loop: "{{ __redis_cluster_plan.remove_pods | selectattr('stay') }}"

- name: retire | Delete the PVCs again, since Kubernetes recreates the PVC of a pending pod
  kubernetes.core.k8s: *delete_pvc
  loop: "{{ __redis_cluster_plan.remove_pods | map(attribute='pods') | flatten }}"

- name: retire | Emit an Event for the removal
  rolecall.ops.event:
    reason: PodsRemoved
    message: Removed {{ __redis_cluster_plan.remove_pods | map(attribute='pods') | flatten | rolecall.ops.redis_name_list }}.
  when: __redis_cluster_plan.remove_pods | length > 0

- name: retire | End the run
  ansible.builtin.import_tasks: finish.yml
