---
- name: steps | clone | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: clone
      reason: Cloning
      message: Copying the data of {{ mysql.primary.pod }} to {{ mysql.empty_nodes | map(attribute='pod') | join(', ') }}.
      heals: true
      shares_view: true

- name: steps | clone | Clone the primary
  when: store_step_allowed
  block:
    - name: steps | clone | Start the copy on each empty server
      rolecall.ops.mysql_clone:
        primary: "{{ mysql.primary }}"
        nodes: "{{ mysql.empty_nodes }}"
        replication_password: "{{ __mysql_replication_password }}"

    - name: steps | clone | Emit an Event
      rolecall.ops.event:
        reason: Cloning
        message: Copying the data of {{ mysql.primary.pod }} to {{ mysql.empty_nodes | map(attribute='pod') | join(', ') }}.
  rescue:
    - name: steps | clone | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
