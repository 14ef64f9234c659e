---
- name: steps | fail_over_on_request | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: fail_over_on_request
      reason: FailingOver
      message: Promoting {{ redis.requested_replicas | map(attribute='pod') | rolecall.ops.redis_name_list }}, as requested.
      hooks:
        failover: "{{ redis.requested_replicas | rolecall.ops.redis_failovers(redis.shard_masters) }}"

- name: steps | fail_over_on_request | Fail over
  when: store_step_allowed
  block:
    - name: steps | fail_over_on_request | Promote the replicas, and wait until that is confirmed
      rolecall.ops.redis_failover:
        nodes: "{{ redis.requested_replicas }}"
  rescue:
    - name: steps | fail_over_on_request | Save the failure, and try again until the request's time is up
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
