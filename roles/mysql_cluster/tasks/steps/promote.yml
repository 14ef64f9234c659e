---
- name: steps | promote | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: promote
      reason: WaitingForFailover
      message: Making {{ mysql.successors[0].pod }} the primary, because {{ mysql.successors[0].why }}.
      heals: true

- name: steps | promote | Make it the primary
  when: store_step_allowed
  vars:
    __mysql_successor: "{{ mysql.successors[0] }}"
  block:
    # Otherwise, backups taken after the loss would count as successors of the earlier ones, and pruning would delete
    # those. In the record, `line` is the lineage's ID.
    - name: steps | promote | Start a new backup lineage, if data is given up
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: __mysql_successor.may_lose_data
      vars:
        store_changes: {line: "{{ store_record.id }}-{{ __mysql_successor.loss_id }}", ancestors: null}

    - name: steps | promote | Check that it has every acknowledged commit, and wait until it has applied them
      rolecall.ops.mysql_promote:
        pod: "{{ __mysql_successor.pod }}"
        acks: "{{ (__mysql_instances - 1) // 2 }}"
        accept_loss: "{{ __mysql_successor.may_lose_data }}"
      register: store_step_result

    - name: steps | promote | Record it, attach its replicas, and send clients to it
      ansible.builtin.include_tasks: install_primary.yml
      when: store_step_result.deferred is not defined

    - name: steps | promote | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: "{{ 'DataLossAccepted' if __mysql_successor.may_lose_data else 'ReplicaPromoted' }}"
        message: Made {{ __mysql_successor.pod }} the primary, because {{ __mysql_successor.why }}.
      when: store_step_result.deferred is not defined and (mysql.last_primary is not none or __mysql_successor.may_lose_data)
  rescue:
    - name: steps | promote | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
