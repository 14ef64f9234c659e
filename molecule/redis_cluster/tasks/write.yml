---
# Writes the keys that check.yml reads. They are spread over all shards.
- name: Write 100 keys
  ansible.builtin.include_tasks: shell.yml
  vars:
    client_script: for n in $(seq 100); do echo set key-$n value-$n; done | redis-cli -c

- name: Check that each write was acknowledged
  ansible.builtin.assert:
    that: client.stdout_lines | select('eq', 'OK') | length == 100
    fail_msg: "{{ client.stdout }}"
