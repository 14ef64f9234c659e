---
- name: steps | set_root_password | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: set_root_password
      message: Setting root's password.
      heals: true
      shares_view: true

- name: steps | set_root_password | Set root's password
  when: store_step_allowed
  block:
    - name: steps | set_root_password | Set it, or end the overlap of the old one
      rolecall.ops.mysql_password:
        primary: "{{ mysql.primary }}"
        user: root
        user_password: "{{ __mysql_root_password }}"
        overlap: "{{ cr.spec.auth.overlapSeconds }}"
        superuser: true
  rescue:
    - name: steps | set_root_password | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
