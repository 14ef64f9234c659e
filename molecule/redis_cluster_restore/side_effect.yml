---
- name: Back up and restore
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/write.yml

    - name: Take a backup
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_file: backup.yaml}

    - name: Delete all keys
      ansible.builtin.include_tasks: ../redis_cluster/tasks/shell.yml
      vars:
        client_script: redis-cli --cluster call 127.0.0.1:6379 flushall

    - name: Restore the backup
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_file: restore.yaml}
