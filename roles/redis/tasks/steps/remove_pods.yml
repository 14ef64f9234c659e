---
- name: steps | remove_pods | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: remove_pods
      reason: ScalingIn
      message: Removing {{ redis.removable_pods | rolecall.ops.redis_name_list }}.
      destructive: true
      hooks:
        remove_member: "{{ redis.removable_pods }}"

- name: steps | remove_pods | Remove the pods
  when: store_step_allowed
  block:
    # The PVCs go first, because a leftover PVC would bring its pod back. Kubernetes keeps each until its pod is gone.
    - name: steps | remove_pods | Delete the PVCs, if the servers confirm that the primary has the data
      rolecall.ops.redis_delete_volumes:
        pods: "{{ redis.removable_pods }}"
      register: store_step_result

    - name: steps | remove_pods | Stop the pods, once their PVCs are deleted
      when: store_step_result.deferred is not defined
      block:
        - name: steps | remove_pods | Scale down the StatefulSet
          kubernetes.core.k8s:
            namespace: "{{ cr.metadata.namespace }}"
            definition: >-
              {{ redis_server_statefulsets | map('combine', {'spec': {'replicas': cr.spec.instances}}, recursive=true) | list
                 | rolecall.ops.changed_manifests([]) }}
            apply: true
            server_side_apply: "{{ store_server_side_apply }}"

        # Such a PVC is new and empty: the one that had data is deleted above.
        - name: steps | remove_pods | Delete the PVCs again, since Kubernetes recreates the PVC of a pending pod
          kubernetes.core.k8s:
            state: absent
            kind: PersistentVolumeClaim
            namespace: "{{ cr.metadata.namespace }}"
            name: "{{ redis_server_volume_name }}-{{ item }}"
          loop: "{{ redis.removable_pods }}"

        - name: steps | remove_pods | Emit an Event
          rolecall.ops.event:
            reason: PodsRemoved
            message: Removed {{ redis.removable_pods | rolecall.ops.redis_name_list }}.
