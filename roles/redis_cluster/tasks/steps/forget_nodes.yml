---
- name: steps | forget_nodes | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: forget_nodes
      reason: GhostNodes
      message: Removing {{ redis.stale_node_ids | length }} stale node IDs that belong to no pod.
      shares_view: true

- name: steps | forget_nodes | Remove the node IDs
  when: store_step_allowed
  block:
    - name: steps | forget_nodes | Send CLUSTER FORGET
      rolecall.ops.redis_forget:
        nodes: "{{ redis.reachable_nodes }}"
        ids: "{{ redis.stale_node_ids }}"

    - name: steps | forget_nodes | Emit an Event
      rolecall.ops.event:
        reason: NodesForgotten
        message: "Removed stale node IDs that belong to no pod: {{ redis.stale_node_ids | rolecall.ops.redis_name_list }}."
  rescue:
    - name: steps | forget_nodes | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
