---
- name: move_masters | Fail over, and wait until it is confirmed
  rolecall.ops.redis_failover:
    nodes: "{{ __redis_cluster_plan.hand_over or __redis_cluster_plan.spread }}"
  register: __redis_cluster_promoted

- name: move_masters | Record the failover
  rolecall.ops.event:
    reason: FailedOver
    message: >-
      {{ __redis_cluster_promoted.promoted | join(', ') }} took over,
      {{ 'as the master is leaving' if __redis_cluster_plan.hand_over else 'to spread the masters evenly' }}.

- name: move_masters | Observe the new roles
  ansible.builtin.import_tasks: observe.yml
