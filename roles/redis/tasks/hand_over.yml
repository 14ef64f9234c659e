---
# Moves the primary to __redis_successor without a lost write. Clients wait from the first task to the last.
- name: hand_over | Pause the writes, and promote the replica once it has them all
  rolecall.ops.redis_hand_over:
    primary: "{{ redis.primary }}"
    nodes: "{{ [__redis_successor] + redis.replicas | rejectattr('pod', 'eq', __redis_successor.pod) | list }}"
  when: redis.import_stage != 'following'  # then there are no writes, and the new primary follows the source instead
  register: store_step_result

- name: hand_over | Move the clients
  when: store_step_result.deferred is not defined
  block:
    - name: hand_over | Record the new primary, and point the Service at it
      ansible.builtin.import_tasks: announce_primary.yml

    - name: hand_over | Disconnect the clients of the old primary, and make it a replica
      rolecall.ops.redis_follow:
        primary: "{{ __redis_successor }}"
        nodes: ["{{ redis.primary }}"]
        replication_password: "{{ __redis_replication_password }}"
      when: redis.import_stage != 'following'
      failed_when: false  # A terminating pod stops at this moment. Otherwise the step attach_replicas tries again.

    - name: hand_over | Emit an Event
      rolecall.ops.event:
        reason: FailedOver
        message: Promoted {{ __redis_successor.pod }}, {{ __redis_why }}.
