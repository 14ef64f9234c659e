---
- name: move_masters | Fail over, and wait until it is confirmed
  rolecall.ops.redis_failover:
    nodes: "{{ __redis_cluster_plan.scale_in_failover or __redis_cluster_plan.spread }}"
  register: __redis_cluster_promoted

- name: move_masters | Emit an Event for the failover
  rolecall.ops.event:
    reason: FailedOver
    message: >-
      Promoted {{ __redis_cluster_promoted.promoted | rolecall.ops.redis_name_list }},
      {{ "because the master's pod is being removed" if __redis_cluster_plan.scale_in_failover else 'to spread the masters evenly' }}.

- name: move_masters | Observe the new roles
  ansible.builtin.import_tasks: observe.yml
