---
# None of its commits can end. This only closes the connections of clients that would wait for it or read old data.
- name: steps | stop_old_primary | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: stop_old_primary
      reason: Demoting
      message: Stopping the former primary {{ mysql.unfenced_pods | map(attribute='pod') | join(', ') }}.
      heals: true
      shares_view: true

- name: steps | stop_old_primary | Stop the former primary
  when: store_step_allowed
  block:
    - name: steps | stop_old_primary | Delete its pod, and keep its volume
      kubernetes.core.k8s:
        state: absent
        kind: Pod
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.pod }}"
        delete_options: {gracePeriodSeconds: 1, preconditions: {uid: "{{ item.uid }}"}}
      loop: "{{ mysql.unfenced_pods }}"

    - name: steps | stop_old_primary | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: PrimaryFenced
        message: Deleted the pod {{ mysql.unfenced_pods | map(attribute='pod') | join(', ') }}, which was the primary and does not answer.
  rescue:
    - name: steps | stop_old_primary | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
