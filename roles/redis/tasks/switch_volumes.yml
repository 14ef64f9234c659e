---
- name: switch_volumes | Stop the servers that are on the wrong volumes
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: restore/switch.yml}

- name: switch_volumes | End the run
  ansible.builtin.meta: end_role
