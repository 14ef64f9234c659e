---
- name: check | Check the spec
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: check.yml}

- name: check | End the run without changing anything if the spec is refused
  ansible.builtin.meta: end_role
  when: redis_server_ends_run
