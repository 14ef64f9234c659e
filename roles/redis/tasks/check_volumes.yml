---
- name: check_volumes | Check the PVCs against the record and the spec
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: check_volumes.yml}

- name: check_volumes | End the run without starting a server if the check did not pass
  ansible.builtin.meta: end_role
  when: redis_server_ends_run
