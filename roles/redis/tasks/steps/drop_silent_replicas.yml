---
# The record already says that they are behind. So none is promoted, and the primary need not pause its writes for them.
- name: steps | drop_silent_replicas | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: drop_silent_replicas
      message: Closing the primary's links to silent replicas.
      heals: true
      keeps_view: true

- name: steps | drop_silent_replicas | Close the links
  when: store_step_allowed
  block:
    - name: steps | drop_silent_replicas | Disconnect each replica that has been silent for 3 s
      rolecall.ops.redis_disconnect:
        nodes: ["{{ redis.primary }}"]
        who: silent_replicas
  rescue:
    - name: steps | drop_silent_replicas | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
