---
# Moves the primary to __mysql_successor without a lost commit. If the run is killed before the record is written, the
# next run opens the old primary again.
- name: hand_over | Move the primary
  block:
    - name: hand_over | Make the primary read-only, and wait until the replica has all its transactions
      rolecall.ops.mysql_hand_over:
        pod: "{{ __mysql_successor.pod }}"
      register: store_step_result

    - name: hand_over | Record the new primary, attach its replicas, and send clients to it
      ansible.builtin.include_tasks: install_primary.yml
      when: store_step_result.deferred is not defined

    - name: hand_over | Emit an Event
      rolecall.ops.event:
        reason: FailedOver
        message: Promoted {{ __mysql_successor.pod }}, {{ __mysql_why }}.
      when: store_step_result.deferred is not defined
  rescue:
    - name: hand_over | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
