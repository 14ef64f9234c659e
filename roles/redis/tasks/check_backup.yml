---
- name: check_backup | Verify the backup
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: check_backup.yml}

- name: check_backup | End the run until the check has succeeded
  ansible.builtin.meta: end_role
  when: redis_server_ends_run
