---
- name: steps | remove_instances | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: remove_instances
      reason: ScalingIn
      message: Removing {{ mysql.removable_pods | join(', ') }}.
      destructive: true
      hooks:
        remove_member: "{{ mysql.removable_pods }}"

- name: steps | remove_instances | Remove the instances
  when: store_step_allowed
  block:
    - name: steps | remove_instances | Retire each, if commits do not need it
      rolecall.ops.mysql_retire:
        pod: "{{ item }}"
        keep_seconds: 0
        reason: The cluster was scaled in
      loop: "{{ mysql.removable_pods }}"
      register: store_step_result

    - name: steps | remove_instances | Emit an Event for each
      rolecall.ops.event:
        reason: PodsRemoved
        message: Removed {{ item.item }}.
      loop: "{{ store_step_result.results | select('changed') }}"
      loop_control: {label: "{{ item.item }}"}
