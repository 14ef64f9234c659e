---
- name: steps | promote_replicas | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: promote_replicas
      reason: WaitingForFailover
      message: >-
        Promoting {{ redis.promotable_replicas | map(attribute='pod') | rolecall.ops.redis_name_list }},
        because the master or its volume is gone.
      shares_view: true

- name: steps | promote_replicas | Promote the replicas
  when: store_step_allowed
  block:
    - name: steps | promote_replicas | Fail over, and wait until it is confirmed
      rolecall.ops.redis_failover:
        nodes: "{{ redis.promotable_replicas }}"

    - name: steps | promote_replicas | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: ReplicaPromoted
        message: >-
          Promoted {{ redis.promotable_replicas | map(attribute='pod') | rolecall.ops.redis_name_list }},
          because the master or its volume is gone.
  rescue:
    - name: steps | promote_replicas | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
