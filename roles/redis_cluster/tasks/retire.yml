---
# The next runs forget these nodes, once their pods have gone.
- name: retire | Wait for any slot move that a killed run left going
  rolecall.ops.redis_repair_slots:
    nodes: "{{ __redis_cluster_plan.all_masters }}"
  when: __redis_cluster_formed

- name: retire | Make sure that the pods still own nothing
  ansible.builtin.import_tasks: observe.yml

# First, since a claim that is left would bring its pod back. Each lasts as long as its pod.
- name: retire | Delete their volume claims
  kubernetes.core.k8s: &claim
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __redis_cluster_namespace }}"
    name: data-{{ item }}
  loop: "{{ __redis_cluster_plan.retire | map(attribute='pods') | flatten }}"

- name: retire | Remove the shards that go whole
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ __redis_cluster_name }}-shard-{{ item.shard }}"
  loop: "{{ __redis_cluster_plan.retire | rejectattr('stay') }}"

- name: retire | Remove the last replicas of the others
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: >-
      {{ __redis_cluster_statefulsets | selectattr('metadata.name', 'eq', __redis_cluster_name ~ '-shard-' ~ item.shard)
         | map('combine', {'spec': {'replicas': item.stay}}, recursive=true) | list | rolecall.ops.changed_manifests([]) }}
    apply: true
    server_side_apply: "{{ __redis_cluster_apply }}"
  loop: "{{ __redis_cluster_plan.retire | selectattr('stay') }}"

- name: retire | Delete the claims that Kubernetes has made anew meanwhile, as it does for a pending pod
  kubernetes.core.k8s: *claim
  loop: "{{ __redis_cluster_plan.retire | map(attribute='pods') | flatten }}"

- name: retire | Record the removal
  rolecall.ops.event:
    reason: PodsRemoved
    message: Removed {{ __redis_cluster_plan.retire | map(attribute='pods') | flatten | join(', ') }}.
  when: __redis_cluster_plan.retire | length > 0

- name: retire | End the run
  ansible.builtin.import_tasks: finish.yml
