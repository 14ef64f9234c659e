---
# If the primary is back before a successor is recorded, attach_replicas undoes this.
- name: steps | fence_primary | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: fence_primary
      reason: WaitingForFailover
      message: Fencing {{ mysql.last_primary }}, by stopping the receivers of {{ mysql.receivers_to_stop | map(attribute='pod') | join(', ') }}.
      heals: true

- name: steps | fence_primary | Fence the primary
  when: store_step_allowed
  block:
    - name: steps | fence_primary | Stop its replicas from acknowledging, so that none of its commits ends
      rolecall.ops.mysql_stop_receiving:
        nodes: "{{ mysql.receivers_to_stop }}"

    - name: steps | fence_primary | Note that the receivers are stopped on purpose
      ansible.builtin.set_fact:
        __mysql_fenced: true
  rescue:
    - name: steps | fence_primary | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
