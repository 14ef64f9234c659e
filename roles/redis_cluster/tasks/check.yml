---
# An obstacle ends the run. Under a problem, the cluster keeps the last spec that was accepted, and is still healed.
- name: check | Look for what the CRD cannot refuse
  ansible.builtin.set_fact:
    __redis_cluster_obstacles: "{{ (lookup('ansible.builtin.template', 'obstacles.j2') or '').splitlines() | select | list }}"
    __redis_cluster_problems: >-
      {{ cr.spec.config | default({}) | rolecall.ops.redis_config_problems
         + cr.spec.podTemplate | default({}) | rolecall.ops.pod_size_problems(cr.spec.shards)
         + cr.spec.auth.users | default([]) | rolecall.ops.redis_user_problems
         + cr.spec | rolecall.ops.redis_version_problems(cr.status.dataVersion | default(none))
         + (lookup('ansible.builtin.template', 'secret_problems.j2') or '').splitlines() | select | list }}
    __redis_cluster_settings: "{{ __redis_cluster_data[cr.metadata.name ~ '-redis-config']['settings.json'] | default('{}') | from_json }}"
    __redis_cluster_unrestored: "{{ __redis_cluster_data[cr.metadata.name ~ '-redis-restore'] | default({}) }}"
    __redis_cluster_gate: "{{ cr.spec | rolecall.ops.roll_gate(rolecall_turn | default(true), now().timestamp()) }}"
    __redis_cluster_timers: []
  vars:
    __redis_cluster_data: >-
      {{ dict(__redis_cluster_config_maps | map(attribute='metadata.name') | zip(__redis_cluster_config_maps | map(attribute='data', default={}))) }}

- name: check | Try changed settings on a real server
  ansible.builtin.include_tasks: try_config.yml
  when:
    - __redis_cluster_accepted
    - __redis_cluster_settings.lines | default([]) != __redis_cluster_lines or not __redis_cluster_settings.checked

- name: check | Try the pod, if the user has had a hand in it
  ansible.builtin.include_tasks: try_pod.yml
  when: __redis_cluster_accepted and cr.spec.podTemplate is defined

- name: check | Run the team's hooks
  ansible.builtin.include_tasks: hooks.yml
  when: __redis_cluster_has_hooks and __redis_cluster_accepted

- name: check | Stop if there is no earlier spec to go on with
  ansible.builtin.include_tasks: refuse.yml
  when: >-
    __redis_cluster_obstacles | length > 0
    or not (__redis_cluster_accepted or (__redis_cluster_old_statefulsets and __redis_cluster_stored))
