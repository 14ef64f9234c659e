---
- name: steps | promote | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: promote
      reason: WaitingForFailover
      message: Making {{ redis.successors[0].pod }} the primary, because {{ redis.successors[0].why }}.
      heals: true

- name: steps | promote | Make it the primary
  when: store_step_allowed
  vars:
    __redis_successor: "{{ redis.successors[0] }}"
  block:
    # Otherwise, backups taken after the loss would count as successors of the earlier ones, and pruning would delete
    # those. In the record, `line` is the lineage's ID.
    - name: steps | promote | Start a new backup lineage, if data is given up
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: __redis_successor.may_lose_data
      vars:
        store_changes: {line: "{{ store_record.id }}-{{ __redis_successor.loss_id }}", ancestors: null}

    # Clients reach the pod that the Service already selects as soon as it is promoted, even if this run is killed then.
    - name: steps | promote | Record that all others are behind, if the last primary resumes
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: __redis_successor.pod == redis.last_primary and store_record.primary is defined
      vars:
        store_changes:
          primary: "{{ store_record.primary | combine({'behind': redis.pods | reject('eq', __redis_successor.pod) | list}) }}"

    - name: steps | promote | Promote it, once the old primary can take no more writes
      rolecall.ops.redis_promote:
        pod: "{{ __redis_successor.pod }}"
        silence: "{{ cr.spec.healing.failoverSeconds }}"
        accept_loss: "{{ __redis_successor.may_lose_data }}"
        replication_password: "{{ __redis_replication_password }}"
      when: redis.import_stage != 'following'
      register: store_step_result

    - name: steps | promote | Send clients to it
      when: store_step_result.deferred is not defined
      block:
        - name: steps | promote | Record it, and point the Service at it
          ansible.builtin.include_tasks: announce_primary.yml

        - name: steps | promote | Emit an Event
          rolecall.ops.event:
            type: "{{ 'Warning' if __redis_successor.may_lose_data or __redis_successor.pod != redis.last_primary else 'Normal' }}"
            reason: >-
              {{ 'DataLossAccepted' if __redis_successor.may_lose_data else 'CutOver' if redis.import_stage == 'ending'
                 else 'PrimaryResumed' if __redis_successor.pod == redis.last_primary else 'ReplicaPromoted' }}
            message: Made {{ __redis_successor.pod }} the primary, because {{ __redis_successor.why }}.
          when: redis.last_primary is not none
  rescue:
    - name: steps | promote | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
