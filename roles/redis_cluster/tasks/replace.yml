---
- name: replace | Replace the pod
  block:
    - name: replace | Emit an Event that says which pod is replaced, and why
      rolecall.ops.event:
        type: Warning
        reason: PodReplaced
        message: >-
          Replacing {{ __redis_cluster_replaced.pod }}{{ ' and its volume' if __redis_cluster_replaced.wipe else '' }},
          because {{ __redis_cluster_replaced.why }}.

    # The plan sets `wipe` only if another pod of the shard has the same data.
    - name: replace | Delete the PVC
      kubernetes.core.k8s:
        state: absent
        kind: PersistentVolumeClaim
        namespace: "{{ __redis_cluster_namespace }}"
        name: data-{{ __redis_cluster_replaced.pod }}
      when: __redis_cluster_replaced.wipe

    - name: replace | Delete the pod
      kubernetes.core.k8s:
        state: absent
        kind: Pod
        namespace: "{{ __redis_cluster_namespace }}"
        name: "{{ __redis_cluster_replaced.pod }}"
        delete_options:
          gracePeriodSeconds: "{{ 0 if __redis_cluster_replaced.force else omit }}"  # a lost node never confirms
          preconditions: {uid: "{{ __redis_cluster_replaced.uid }}"}
  rescue:
    - name: replace | Save the failure, and continue with the other pods
      ansible.builtin.include_tasks: step_failed.yml
