---
# Checks the shards, and that the cluster has exactly the keys of write.yml.
#   expected_shards: the number of shards
#   expected_replicas: the number of replicas in each
- name: Check the cluster with redis-cli, and read the keys
  ansible.builtin.include_tasks: shell.yml
  vars:
    client_script: |
      redis-cli --cluster check 127.0.0.1:6379
      for n in $(seq 100); do echo get key-$n; done | redis-cli -c

- name: Check what the client saw
  ansible.builtin.assert:
    that:
      - client.stdout is search('All 16384 slots covered')
      - client.stdout is search(' 100 keys in %d masters' % expected_shards)
      - client.stdout_lines | select('search', '[1-9][0-9]* slots . %d (slaves|replicas)' % expected_replicas) | length == expected_shards
      - client.stdout_lines | select('match', 'value-') | list == range(1, 101) | map('regex_replace', '^', 'value-') | list
    fail_msg: "{{ client.stdout }}"
