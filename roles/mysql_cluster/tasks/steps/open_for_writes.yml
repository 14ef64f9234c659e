---
- name: steps | open_for_writes | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: open_for_writes
      reason: WaitingForPrimary
      message: Making {{ mysql.primary.pod }} writable.
      heals: true
      shares_view: true

- name: steps | open_for_writes | Open the primary
  when: store_step_allowed
  block:
    - name: steps | open_for_writes | Record it
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: store_record.primary != mysql.record_changes.primary or __mysql_record_is_unsaved
      vars: {store_changes: "{{ mysql.record_changes }}"}

    - name: steps | open_for_writes | Make it writable, once enough replicas have all its transactions
      rolecall.ops.mysql_open:
        pod: "{{ mysql.primary.pod }}"
        acks: "{{ store_record.primary.acks }}"
        replicas: "{{ mysql.replicating_pods + mysql.unattached_nodes | map(attribute='pod') | list }}"
      register: store_step_result

    - name: steps | open_for_writes | Emit an Event
      rolecall.ops.event:
        reason: PrimaryResumed
        message: "{{ mysql.primary.pod }} takes writes."
      when: store_step_result is changed and store_record.formed | default(false)
  rescue:
    - name: steps | open_for_writes | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
