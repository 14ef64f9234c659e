---
# Not a block in roll.yml: its condition would be asked again of the new plan, and the run would not end.
- name: fail_over | Fail over, and wait until it is confirmed
  rolecall.ops.redis_failover:
    nodes: "{{ __redis_cluster_plan.fail_over }}"

- name: fail_over | Record the failover
  rolecall.ops.event:
    reason: FailedOver
    message: "{{ __redis_cluster_plan.fail_over[0].pod }} took over, so that its master can be restarted."

- name: fail_over | Observe the new roles
  ansible.builtin.import_tasks: observe.yml

- name: fail_over | Let every node hear of it first
  ansible.builtin.import_tasks: finish.yml
