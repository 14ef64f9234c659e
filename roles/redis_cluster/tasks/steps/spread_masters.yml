---
- name: steps | spread_masters | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: spread_masters
      reason: SpreadingMasters
      message: >-
        Promoting {{ redis.better_placed_replicas | map(attribute='pod') | rolecall.ops.redis_name_list }},
        to spread the masters evenly.
      hooks:
        failover: "{{ redis.better_placed_replicas | rolecall.ops.redis_failovers(redis.shard_masters) }}"

- name: steps | spread_masters | Fail over
  when: store_step_allowed
  block:
    - name: steps | spread_masters | Promote the replicas, and wait until that is confirmed
      rolecall.ops.redis_failover:
        nodes: "{{ redis.better_placed_replicas }}"

    - name: steps | spread_masters | Emit an Event
      rolecall.ops.event:
        reason: FailedOver
        message: >-
          Promoted {{ redis.better_placed_replicas | map(attribute='pod') | rolecall.ops.redis_name_list }},
          to spread the masters evenly.
