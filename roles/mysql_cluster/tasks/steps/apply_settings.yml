---
- name: steps | apply_settings | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: apply_settings
      message: Applying the settings to {{ mysql.unconfigured_nodes | map(attribute='pod') | join(', ') }}.
      heals: true
      keeps_view: true

- name: steps | apply_settings | Apply the settings
  when: store_step_allowed
  block:
    - name: steps | apply_settings | Set what can change online, and mark the pods that must restart for the rest
      rolecall.ops.mysql_configure:
        nodes: "{{ mysql.unconfigured_nodes }}"
  rescue:
    - name: steps | apply_settings | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
