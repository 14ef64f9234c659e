---
# This joins new pods to the cluster. It also heals a cluster whose pods have all restarted with new IP addresses.
- name: steps | meet_nodes | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: meet_nodes
      reason: Meeting
      message: Introducing {{ redis.unmet_nodes | length }} nodes to each other.
      shares_view: true

- name: steps | meet_nodes | Introduce the nodes
  when: store_step_allowed
  block:
    - name: steps | meet_nodes | Send CLUSTER MEET
      rolecall.ops.redis_meet:
        nodes: "{{ redis.unmet_nodes }}"

    - name: steps | meet_nodes | Let the masters of a new cluster serve without their delay of 5 s
      rolecall.ops.redis_end_rejoin_delay:
        nodes: "{{ redis.unmet_nodes }}"
      when: store_steps_taken | selectattr('name', 'eq', 'assign_slots') | list | length > 0

    - name: steps | meet_nodes | Emit an Event
      rolecall.ops.event:
        reason: NodesMet
        message: Introduced {{ redis.unmet_nodes | length }} nodes to each other.
  rescue:
    - name: steps | meet_nodes | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
