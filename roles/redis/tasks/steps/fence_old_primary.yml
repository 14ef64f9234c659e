---
# If its node is cut off too, Kubernetes cannot stop the pod. Then fence.sh has paused its writes, and keeps them paused.
- name: steps | fence_old_primary | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: fence_old_primary
      reason: WaitingForPods
      message: Stopping the former primary {{ redis.unfenced_pods | map(attribute='pod') | rolecall.ops.redis_name_list }}.
      heals: true
      shares_view: true

- name: steps | fence_old_primary | Stop the former primary
  when: store_step_allowed
  block:
    - name: steps | fence_old_primary | Delete its pod, and keep its volume
      kubernetes.core.k8s:
        state: absent
        kind: Pod
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.pod }}"
        delete_options: {gracePeriodSeconds: 1, preconditions: {uid: "{{ item.uid }}"}}
      loop: "{{ redis.unfenced_pods }}"

    - name: steps | fence_old_primary | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: PrimaryFenced
        message: >-
          Deleted the pod {{ redis.unfenced_pods | map(attribute='pod') | rolecall.ops.redis_name_list }}, which was the
          primary and does not answer, so that it takes no more writes.
  rescue:
    - name: steps | fence_old_primary | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
