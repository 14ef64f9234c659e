---
- name: steps | follow_source | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: follow_source
      reason: Importing
      message: Making {{ mysql.primary.pod }} follow {{ store_record.importing.host }}.
      heals: true
      shares_view: true

- name: steps | follow_source | Follow the source
  when: store_step_allowed
  block:
    - name: steps | follow_source | Replicate from it, without acknowledging its commits
      rolecall.ops.mysql_follow_source:
        pod: "{{ mysql.primary.pod }}"
        source: "{{ __mysql_source }}"
      register: store_step_result
  rescue:
    - name: steps | follow_source | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
