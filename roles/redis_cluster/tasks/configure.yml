---
- name: configure | Set the users and their passwords
  rolecall.ops.redis_acl:
    nodes: "{{ __redis_cluster_plan.grant }}"
    lines: "{{ __redis_cluster_system['users.acl'].splitlines() }}"
  when: __redis_cluster_plan.grant | length > 0

- name: configure | Record the new users
  rolecall.ops.event:
    reason: UsersUpdated
    message: Updated the users and passwords, without a restart.
  when: __redis_cluster_plan.grant | selectattr('outdated') | length > 0

- name: configure | Set what a running server allows
  rolecall.ops.redis_config:
    nodes: "{{ __redis_cluster_plan.configure }}"
  when: __redis_cluster_plan.configure | length > 0
  register: __redis_cluster_configured

- name: configure | Record the new settings
  rolecall.ops.event:
    reason: SettingsApplied
    message: Applied {{ __redis_cluster_configured.applied | join(', ') }}, without a restart.
  when: __redis_cluster_configured.applied | default([]) | length > 0

- name: configure | Hurry the new certificate into the pods
  ansible.builtin.include_tasks: refresh_mounts.yml
  when: __redis_cluster_lagging | length > 0
  vars:
    __redis_cluster_lagging: "{{ __redis_cluster_configured.lagging | default([]) }}"

- name: configure | Observe the result
  ansible.builtin.import_tasks: observe.yml
