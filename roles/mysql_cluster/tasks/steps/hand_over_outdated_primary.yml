---
- name: steps | hand_over_outdated_primary | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: hand_over_outdated_primary
      reason: RollingUpdate
      message: Promoting {{ mysql.successors_of_outdated_primary[0].pod }}, so that the former primary can be restarted.
      hooks:
        failover: [{from: "{{ mysql.primary.pod }}", to: "{{ mysql.successors_of_outdated_primary[0].pod }}"}]

- name: steps | hand_over_outdated_primary | Hand over
  ansible.builtin.include_tasks: hand_over.yml
  when: store_step_allowed
  vars:
    __mysql_successor: "{{ mysql.successors_of_outdated_primary[0] }}"
    __mysql_why: so that the former primary can be restarted
