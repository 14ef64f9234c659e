---
- name: steps | demote | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: demote
      reason: Demoting
      message: Ending the writes on {{ mysql.writable_replicas | map(attribute='pod') | join(', ') }}.
      heals: true
      shares_view: true

- name: steps | demote | End the writes
  when: store_step_allowed
  block:
    - name: steps | demote | Disconnect the clients, and make each server read-only
      rolecall.ops.mysql_isolate:
        nodes: "{{ mysql.writable_replicas }}"
      register: __mysql_demotion

    - name: steps | demote | Restart a server with a commit that waits for a replica, since nothing else ends that unacknowledged
      kubernetes.core.k8s:
        state: absent
        kind: Pod
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.pod }}"
        delete_options: {gracePeriodSeconds: 1, preconditions: {uid: "{{ item.uid }}"}}
      loop: "{{ mysql.writable_replicas | selectattr('pod', 'in', __mysql_demotion.stuck) }}"

    - name: steps | demote | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: PrimaryDemoted
        message: Ended the writes on {{ mysql.writable_replicas | map(attribute='pod') | join(', ') }}, because the primary is {{ mysql.primary.pod }}.
  rescue:
    - name: steps | demote | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
