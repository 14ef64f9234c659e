---
- name: steps | hand_over_stopping_primary | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: hand_over_stopping_primary
      reason: WaitingForFailover
      message: Promoting {{ mysql.successors_of_stopping_primary[0].pod }}, because the primary's pod or PVC is being deleted.
      heals: true

- name: steps | hand_over_stopping_primary | Hand over
  ansible.builtin.include_tasks: hand_over.yml
  when: store_step_allowed
  vars:
    __mysql_successor: "{{ mysql.successors_of_stopping_primary[0] }}"
    __mysql_why: because the primary's pod or PVC is being deleted
