---
- name: steps | align_releases | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: align_releases
      reason: Upgrading
      message: Bringing {{ mysql.pods_on_stray_release | join(', ') }} to {{ cr.spec.version }}.
      destructive: true
      shares_view: true

- name: steps | align_releases | Let them have the spec's release
  ansible.builtin.include_tasks: mark_release.yml
  when: store_step_allowed
  vars: {__mysql_marked: "{{ mysql.pods_on_stray_release }}"}
