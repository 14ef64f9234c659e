---
# Writes the keys that check.yml reads, in a database that a Redis Cluster would not have.
- name: Write 100 keys through the Service
  ansible.builtin.include_tasks: ../../redis_cluster/tasks/shell.yml
  vars:
    client_cluster: queue
    client_pod: queue-redis-0
    client_script: for n in $(seq 100); do echo set key-$n value-$n; done | redis-cli -h queue -n 5

- name: Check that each write was acknowledged
  ansible.builtin.assert:
    that: client.stdout_lines | select('eq', 'OK') | length == 100
    fail_msg: "{{ client.stdout }}"
