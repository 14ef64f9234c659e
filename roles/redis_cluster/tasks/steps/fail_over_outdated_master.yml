---
# The former master restarts in a later run, when all nodes have learned that it is a replica.
- name: steps | fail_over_outdated_master | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: fail_over_outdated_master
      reason: RollingUpdate
      message: >-
        Promoting {{ redis.replicas_of_outdated_masters | map(attribute='pod') | rolecall.ops.redis_name_list }},
        so that its former master can be restarted.
      hooks:
        failover: "{{ redis.replicas_of_outdated_masters | rolecall.ops.redis_failovers(redis.shard_masters) }}"

- name: steps | fail_over_outdated_master | Fail over
  when: store_step_allowed
  block:
    - name: steps | fail_over_outdated_master | Promote the replicas, and wait until that is confirmed
      rolecall.ops.redis_failover:
        nodes: "{{ redis.replicas_of_outdated_masters }}"

    - name: steps | fail_over_outdated_master | Emit an Event
      rolecall.ops.event:
        reason: FailedOver
        message: >-
          Promoted {{ redis.replicas_of_outdated_masters | map(attribute='pod') | rolecall.ops.redis_name_list }},
          so that its former master can be restarted.
