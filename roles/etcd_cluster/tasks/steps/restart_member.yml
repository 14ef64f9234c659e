---
# Restarts `member`, which serves no clients, to heal it. Planned restarts are in roll_member.yml.
- name: steps | restart_member | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: restart_member
      reason: RollingUpdate
      message: Restarting {{ member.name }} {{ why }}.
      destructive: true
      heals: true

- name: steps | restart_member | Restart the member
  when: store_step_allowed
  block:
    - name: steps | restart_member | Replace the pod
      ansible.builtin.include_tasks: restart_pod.yml
