---
# This only writes the number to the record. Later runs scale to it as they would to spec.shards, with the same hooks.
- name: steps | autoscale | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: autoscale
      reason: Autoscaling
      message: "{{ redis.proposed_size.message }}"
      destructive: true

- name: steps | autoscale | Change the number of shards
  when: store_step_allowed
  block:
    - name: steps | autoscale | Record the new number
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes: {autoscaling: "{{ redis.proposed_size.record }}"}

    - name: steps | autoscale | Emit an Event
      rolecall.ops.event:
        reason: "{{ redis.proposed_size.reason }}"
        message: "{{ redis.proposed_size.message }}"
