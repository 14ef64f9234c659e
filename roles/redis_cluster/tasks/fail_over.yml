---
# This is a file and not a block in roll.yml, because Ansible tests a block's condition again for each task. It would be
# false for the new plan, so the task that ends the run would be skipped.
- name: fail_over | Fail over, and wait until it is confirmed
  rolecall.ops.redis_failover:
    nodes: "{{ __redis_cluster_plan.fail_over }}"

- name: fail_over | Emit an Event for the failover
  rolecall.ops.event:
    reason: FailedOver
    message: Promoted {{ __redis_cluster_plan.fail_over[0].pod }}, so that its former master can be restarted.

- name: fail_over | Observe the new roles
  ansible.builtin.import_tasks: observe.yml

- name: fail_over | End the run, so that all nodes learn of the failover before the restart
  ansible.builtin.import_tasks: finish.yml
