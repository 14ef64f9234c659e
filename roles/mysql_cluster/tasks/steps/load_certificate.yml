---
- name: steps | load_certificate | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: load_certificate
      message: Loading the new certificate.
      heals: true
      keeps_view: true

- name: steps | load_certificate | Have the servers load it
  ansible.builtin.include_tasks: refresh_mounts.yml
  when: store_step_allowed
  vars:
    __mysql_lagging: "{{ mysql.pods_with_old_certificate }}"
