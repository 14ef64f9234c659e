---
# Runs a script in a pod, where redis-cli is logged in, and registers the result as `client`.
#   client_script: the script
#   client_cluster: the name of the store, by default cache
#   client_pod: the pod, by default the first of a RedisCluster
- name: Run the script
  ansible.builtin.command:
    cmd: kubectl --namespace {{ scenario_namespace }} exec --stdin {{ client_pod | default(__cluster ~ '-shard-0-0') }} -- sh -e
    stdin: |
      export REDISCLI_AUTH={{ __secret.data.password | b64decode | quote }}
      {{ client_script }}
  vars:
    __cluster: "{{ client_cluster | default('cache') }}"
    __secret: "{{ lookup('kubernetes.core.k8s', kind='Secret', namespace=scenario_namespace, resource_name=__cluster ~ '-auth') }}"
  register: client
  changed_when: false
  failed_when: false
  no_log: true

- name: Show why the script failed, which no_log hides
  ansible.builtin.assert:
    that: client.rc == 0
    fail_msg: "{{ client.stdout }} {{ client.stderr }}"
    quiet: true
