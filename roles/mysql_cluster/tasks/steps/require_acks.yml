---
- name: steps | require_acks | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: require_acks
      reason: Configuring
      message: Making each commit wait for {{ mysql.acks }} of the replicas.
      heals: true
      shares_view: true

- name: steps | require_acks | Set the number of acknowledgements
  when: store_step_allowed
  block:
    - name: steps | require_acks | Record a lower number first
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: store_record.primary != mysql.record_changes.primary or __mysql_record_is_unsaved
      vars: {store_changes: "{{ mysql.record_changes }}"}

    - name: steps | require_acks | Set it on the primary
      rolecall.ops.mysql_require_acks:
        pod: "{{ mysql.primary.pod }}"
        acks: "{{ mysql.acks }}"
      register: store_step_result
  rescue:
    - name: steps | require_acks | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
