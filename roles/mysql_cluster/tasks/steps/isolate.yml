---
- name: steps | isolate | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: isolate
      reason: Diverged
      message: Isolating {{ mysql.nodes_to_isolate | map(attribute='pod') | join(', ') }}.
      heals: true
      shares_view: true

- name: steps | isolate | Isolate the servers
  when: store_step_allowed
  block:
    - name: steps | isolate | Stop their replication, and disconnect their clients
      rolecall.ops.mysql_isolate:
        nodes: "{{ mysql.nodes_to_isolate }}"
        stop_replication: true

    - name: steps | isolate | Emit an Event for each
      rolecall.ops.event:
        type: Warning
        reason: Diverged
        message: "{{ item.pod }} {{ item.why }}. It serves no more clients."
      loop: "{{ mysql.nodes_to_isolate }}"
      loop_control: {label: "{{ item.pod }}"}
  rescue:
    - name: steps | isolate | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
