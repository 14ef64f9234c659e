---
# If no server is running, the settings cannot be validated. A pod that rejects one then reports it in status instead.
- name: try_config | Start a scratch server with the settings and users
  rolecall.ops.redis_config_info:
    namespace: "{{ cr.metadata.namespace }}"
    pod: "{{ __redis_server_running_pods[0] }}"
    lines: "{{ __redis_server_config_lines }}"
    cluster: "{{ cr.kind == 'RedisCluster' }}"
    names: "{{ (redis_server_settings | rolecall.ops.redis_settings(__redis_server_config_lines)).names }}"
  when: __redis_server_running_pods | length > 0 and not ansible_check_mode  # check mode runs no command in a pod
  vars:
    __redis_server_running_pods: "{{ store_pods | rolecall.ops.redis_running_pods }}"
  register: __redis_server_config_check

- name: try_config | Report the rejected setting as a spec error
  ansible.builtin.set_fact:
    store_spec_errors:
      - The server refuses {{ __redis_server_config_check.refused }}. Correct spec.config or spec.auth.users.
  when: __redis_server_config_check.refused | default(none) is string

- name: try_config | Accept the settings
  ansible.builtin.set_fact:
    redis_server_settings: >-
      {{ redis_server_settings
         | rolecall.ops.redis_settings(__redis_server_config_lines, __redis_server_config_check.settings | default(none)) }}
  when: store_spec_valid
