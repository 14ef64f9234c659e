---
# A pod is down, so the disruption budget lets the drain evict no master while this step runs.
- name: steps | fail_over_cordoned_masters | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: fail_over_cordoned_masters
      reason: Draining
      message: >-
        Promoting {{ redis.replicas_of_cordoned_masters | map(attribute='pod') | rolecall.ops.redis_name_list }},
        because its master's node is being drained.
      shares_view: true
      hooks:
        failover: "{{ redis.replicas_of_cordoned_masters | rolecall.ops.redis_failovers(redis.shard_masters) }}"

- name: steps | fail_over_cordoned_masters | Fail over
  when: store_step_allowed
  block:
    - name: steps | fail_over_cordoned_masters | Promote the replicas, and wait until that is confirmed
      rolecall.ops.redis_failover:
        nodes: "{{ redis.replicas_of_cordoned_masters }}"

    - name: steps | fail_over_cordoned_masters | Emit an Event
      rolecall.ops.event:
        reason: FailedOver
        message: >-
          Promoted {{ redis.replicas_of_cordoned_masters | map(attribute='pod') | rolecall.ops.redis_name_list }},
          because its master's node is being drained.
  rescue:
    - name: steps | fail_over_cordoned_masters | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
