---
- name: steps | point_service | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: point_service
      reason: WaitingForFailover
      message: Pointing the Service at {{ mysql.primary.pod }}.
      heals: true
      shares_view: true

- name: steps | point_service | Point the Service at the primary
  when: store_step_allowed
  block:
    - name: steps | point_service | Record the primary's pod
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: store_record.primary != mysql.record_changes.primary or __mysql_record_is_unsaved
      vars: {store_changes: "{{ mysql.record_changes }}"}

    - name: steps | point_service | Change the selector
      ansible.builtin.include_tasks: select_primary.yml
  rescue:
    - name: steps | point_service | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
