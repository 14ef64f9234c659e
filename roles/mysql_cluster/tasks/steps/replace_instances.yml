---
# The next run adds a new instance for each, under another number. Later runs clone the primary onto it.
- name: steps | replace_instances | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: replace_instances
      reason: Replacing
      message: Replacing {{ mysql.useless_instances | map(attribute='pod') | join(', ') }}.
      destructive: true
      heals: true
      shares_view: true
      hooks:
        replace_member: "{{ mysql.useless_instances | map(attribute='pod') }}"

- name: steps | replace_instances | Replace the instances
  when: store_step_allowed
  block:
    - name: steps | replace_instances | Retire each, and keep its volume
      rolecall.ops.mysql_retire:
        pod: "{{ item.pod }}"
        keep_seconds: "{{ item.keep_seconds }}"
        reason: "{{ item.why }}"
      loop: "{{ mysql.useless_instances }}"
      loop_control: {label: "{{ item.pod }}"}
      register: store_step_result

    - name: steps | replace_instances | Emit an Event for each
      rolecall.ops.event:
        type: Warning
        reason: InstanceReplaced
        message: "{{ item.item.why }}. A new instance replaces it. Its PVC data-{{ item.item.pod }} is kept until {{ item.keep_until }}."
      loop: "{{ store_step_result.results | select('changed') }}"
      loop_control: {label: "{{ item.item.pod }}"}
  rescue:
    - name: steps | replace_instances | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
