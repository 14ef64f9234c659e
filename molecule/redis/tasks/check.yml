---
# Checks that the Service leads to a primary with one replica, and with the keys of write.yml.
- name: Ask the primary about itself, and read the keys
  ansible.builtin.include_tasks: ../../redis_cluster/tasks/shell.yml
  vars:
    client_cluster: queue
    client_pod: queue-redis-0
    client_script: |
      redis-cli -h queue info server replication
      for n in $(seq 100); do echo get key-$n; done | redis-cli -h queue -n 5

- name: Check what the client saw
  ansible.builtin.assert:
    that:
      - client.stdout is search('role:master') and client.stdout.count('state=online') == 1
      - client.stdout_lines | select('match', 'value-') | list == range(1, 101) | map('regex_replace', '^', 'value-') | list
    fail_msg: "{{ client.stdout }}"
