---
# With no server running there is nobody to ask, and a pod that refuses a setting says so in status instead.
- name: try_config | Start a scratch server with the settings and users
  rolecall.ops.redis_config_info:
    namespace: "{{ __redis_cluster_namespace }}"
    pod: "{{ __redis_cluster_running[0] }}"
    lines: "{{ __redis_cluster_lines }}"
    names: "{{ (__redis_cluster_settings | rolecall.ops.redis_settings(__redis_cluster_lines)).names }}"
  when: __redis_cluster_running | length > 0 and not ansible_check_mode  # a plan runs no command in a pod
  vars:
    __redis_cluster_running: "{{ __redis_cluster_pods | rolecall.ops.redis_running_pods }}"
  register: __redis_cluster_tried

- name: try_config | Refuse them
  ansible.builtin.set_fact:
    __redis_cluster_problems:
      - The server refuses {{ __redis_cluster_tried.refused }}. Correct spec.config or spec.auth.users.
  when: __redis_cluster_tried.refused | default(none) is string

- name: try_config | Accept them
  ansible.builtin.set_fact:
    __redis_cluster_settings: >-
      {{ __redis_cluster_settings
         | rolecall.ops.redis_settings(__redis_cluster_lines, __redis_cluster_tried.settings | default(none)) }}
  when: __redis_cluster_accepted
