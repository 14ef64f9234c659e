---
- name: steps | move_instances | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: move_instances
      reason: Draining
      message: Moving {{ mysql.movable_instances | map(attribute='pod') | join(', ') }} to another node.
      destructive: true
      heals: true
      shares_view: true
      hooks:
        replace_member: "{{ mysql.movable_instances | map(attribute='pod') }}"

- name: steps | move_instances | Move the instances
  when: store_step_allowed
  block:
    - name: steps | move_instances | Retire each, so that the next run adds an instance that is free to go elsewhere
      rolecall.ops.mysql_retire:
        pod: "{{ item.pod }}"
        keep_seconds: 0
        reason: Its node {{ item.cordoned }} was drained
      loop: "{{ mysql.movable_instances }}"
      loop_control: {label: "{{ item.pod }}"}
      register: store_step_result

    - name: steps | move_instances | Emit an Event for each
      rolecall.ops.event:
        reason: PodMoved
        message: Replacing {{ item.pod }} on the cordoned node {{ item.cordoned }} by a new instance.
      loop: "{{ store_step_result.results | select('changed') | map(attribute='item') }}"
      loop_control: {label: "{{ item.pod }}"}
  rescue:
    - name: steps | move_instances | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
