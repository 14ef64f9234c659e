---
# After this step the upgrade cannot be undone, except within a series with long-term support.
- name: steps | hand_over_for_upgrade | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: hand_over_for_upgrade
      reason: Upgrading
      message: Promoting {{ mysql.upgraded_successors[0].pod }}, which runs {{ cr.spec.version }}.
      destructive: true
      hooks:
        failover: [{from: "{{ mysql.primary.pod }}", to: "{{ mysql.upgraded_successors[0].pod }}"}]

- name: steps | hand_over_for_upgrade | Hand over
  ansible.builtin.include_tasks: hand_over.yml
  when: store_step_allowed
  vars:
    __mysql_successor: "{{ mysql.upgraded_successors[0] }}"
    __mysql_why: which runs {{ cr.spec.version }}
