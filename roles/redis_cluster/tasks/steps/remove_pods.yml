---
# The step forget_nodes removes these pods' node IDs in a later run, once the pods are gone.
- name: steps | remove_pods | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: remove_pods
      reason: ScalingIn
      message: Removing {{ redis.shards_with_removable_pods | map(attribute='pods') | flatten | rolecall.ops.redis_name_list }}.
      destructive: true
      hooks:
        remove_member: "{{ redis.shards_with_removable_pods | map(attribute='pods') | flatten }}"

- name: steps | remove_pods | Remove the pods
  when: store_step_allowed
  vars:
    __redis_cluster_removed: "{{ redis.shards_with_removable_pods | map(attribute='pods') | flatten }}"
  block:
    - name: steps | remove_pods | Wait for any slot move that an interrupted run left running
      rolecall.ops.redis_repair_slots:
        nodes: "{{ redis.masters }}"
      when: store_record.formed | default(false)

    # The PVCs go first, because a leftover PVC would bring its pod back. Kubernetes keeps each until its pod is gone.
    - name: steps | remove_pods | Delete the PVCs, if the servers confirm that they hold no needed data
      rolecall.ops.redis_delete_volumes:
        pods: "{{ __redis_cluster_removed }}"
      register: store_step_result

    - name: steps | remove_pods | Stop the pods, once their PVCs are deleted
      when: store_step_result.deferred is not defined
      block:
        - name: steps | remove_pods | Delete the StatefulSets of shards that are removed entirely
          kubernetes.core.k8s:
            state: absent
            api_version: apps/v1
            kind: StatefulSet
            namespace: "{{ cr.metadata.namespace }}"
            name: "{{ cr.metadata.name }}-shard-{{ item.shard }}"
          loop: "{{ redis.shards_with_removable_pods | rejectattr('stay') }}"

        - name: steps | remove_pods | Scale down the StatefulSets of the other shards
          kubernetes.core.k8s:
            namespace: "{{ cr.metadata.namespace }}"
            definition: >-
              {{ redis_server_statefulsets | selectattr('metadata.name', 'eq', cr.metadata.name ~ '-shard-' ~ item.shard)
                 | map('combine', {'spec': {'replicas': item.stay}}, recursive=true) | list | rolecall.ops.changed_manifests([]) }}
            apply: true
            server_side_apply: "{{ store_server_side_apply }}"
          loop: "{{ redis.shards_with_removable_pods | selectattr('stay') }}"

        # Such a PVC is new and empty: the one that had data is deleted above.
        - name: steps | remove_pods | Delete the PVCs again, since Kubernetes recreates the PVC of a pending pod
          kubernetes.core.k8s:
            state: absent
            kind: PersistentVolumeClaim
            namespace: "{{ cr.metadata.namespace }}"
            name: "{{ redis_server_volume_name }}-{{ item }}"
          loop: "{{ __redis_cluster_removed }}"

        - name: steps | remove_pods | Emit an Event
          rolecall.ops.event:
            reason: PodsRemoved
            message: Removed {{ __redis_cluster_removed | rolecall.ops.redis_name_list }}.
