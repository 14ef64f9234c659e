---
- name: steps | upgrade_instance | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: upgrade_instance
      reason: Upgrading
      message: Upgrading {{ mysql.pods_to_upgrade[0] }} to {{ cr.spec.version }}.
      destructive: true

- name: steps | upgrade_instance | Upgrade the instance
  when: store_step_allowed
  block:
    - name: steps | upgrade_instance | Let it have the new release
      ansible.builtin.include_tasks: mark_release.yml
      vars: {__mysql_marked: "{{ mysql.pods_to_upgrade }}"}

    - name: steps | upgrade_instance | Emit an Event
      rolecall.ops.event:
        reason: Upgrading
        message: Upgrading {{ mysql.pods_to_upgrade[0] }} to {{ cr.spec.version }}.
