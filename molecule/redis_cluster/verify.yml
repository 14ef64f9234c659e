---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    password: >-
      {{ query('kubernetes.core.k8s', kind='Secret', namespace=scenario_namespace, resource_name='cache-auth')
         [0].data.password | b64decode }}
  tasks:
    # The three keys hash to three different shards.
    - name: Check the cluster, then write and read through the Service with redis-cli
      ansible.builtin.command:
        cmd: kubectl --namespace {{ scenario_namespace }} exec --stdin cache-shard-0-0 -- sh -e
        stdin: |
          export REDISCLI_AUTH={{ password | quote }}
          redis-cli --cluster check cache:6379
          for key in a b c; do redis-cli -c -h cache set $key value-$key; done
          for key in a b c; do redis-cli -c -h cache get $key; done
      register: __client
      changed_when: false
      no_log: true
      failed_when: false

    - name: Check what the client saw
      ansible.builtin.assert:
        that:
          - __client.stdout is search('All nodes agree about slots configuration')
          - __client.stdout is search('All 16384 slots covered')
          - __client.stdout_lines | select('search', '1 additional replica') | length == 3
          - __client.stdout_lines[-3:] == ['value-a', 'value-b', 'value-c']
        fail_msg: "{{ __client.stdout }} {{ __client.stderr }}"
