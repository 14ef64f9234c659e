---
- name: steps | follow_source | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: follow_source
      message: Following {{ cr.spec.importFrom.host }}.
      heals: true
      keeps_view: true

- name: steps | follow_source | Follow the source
  when: store_step_allowed
  block:
    - name: steps | follow_source | Give the primary the address and the login of the source, if it lacks them
      rolecall.ops.redis_import:
        nodes: ["{{ redis.primary }}"]
        source: {host: "{{ cr.spec.importFrom.host }}", port: "{{ cr.spec.importFrom.port }}", username: "{{ __redis_source_login.username }}"}
        source_password: "{{ __redis_source_login.password }}"
  rescue:
    - name: steps | follow_source | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
