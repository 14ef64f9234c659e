---
# redis_server_probed is the result of the module that observes the kind's servers.
- name: load_certificate | Set the TLS files
  module_defaults:
    group/rolecall.ops.redis: "{{ redis_server_login }}"
  environment: "{{ redis_server_network_env }}"
  rolecall.ops.redis_config:
    nodes: "{{ redis_server_probed.nodes | rolecall.ops.redis_certificate_changes }}"
  register: __redis_server_certs_loaded

- name: load_certificate | Make the kubelet mount the certificate in the pods that lack it
  ansible.builtin.include_tasks: refresh_mounts.yml
  vars:
    __redis_server_lagging: "{{ __redis_server_certs_loaded.lagging }}"

- name: load_certificate | Give clients the new certificate
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
  when: store_connection.is_due

- name: load_certificate | Schedule the next run in time, even if this one fails too
  rolecall.ops.report:
    requeue_after: >-
      {{ 1 if __redis_server_certs_loaded.lagging else (store_timers + backup_timers | default([]) + [3600]) | min }}s
