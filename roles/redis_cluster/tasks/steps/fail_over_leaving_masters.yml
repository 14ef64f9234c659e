---
- name: steps | fail_over_leaving_masters | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: fail_over_leaving_masters
      reason: ScalingIn
      message: >-
        Promoting {{ redis.replicas_of_leaving_masters | map(attribute='pod') | rolecall.ops.redis_name_list }},
        because the master's pod is being removed.
      hooks:
        failover: "{{ redis.replicas_of_leaving_masters | rolecall.ops.redis_failovers(redis.shard_masters) }}"

- name: steps | fail_over_leaving_masters | Fail over
  when: store_step_allowed
  block:
    - name: steps | fail_over_leaving_masters | Promote the replicas, and wait until that is confirmed
      rolecall.ops.redis_failover:
        nodes: "{{ redis.replicas_of_leaving_masters }}"

    - name: steps | fail_over_leaving_masters | Emit an Event
      rolecall.ops.event:
        reason: FailedOver
        message: >-
          Promoted {{ redis.replicas_of_leaving_masters | map(attribute='pod') | rolecall.ops.redis_name_list }},
          because the master's pod is being removed.
