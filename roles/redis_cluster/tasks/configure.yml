---
- name: configure | Set the users and their passwords
  rolecall.ops.redis_acl:
    nodes: "{{ __redis_cluster_plan.update_acl }}"
    lines: "{{ __redis_cluster_system_secret_desired['users.acl'].splitlines() }}"
  when: __redis_cluster_plan.update_acl | length > 0

- name: configure | Emit an Event for the new users
  rolecall.ops.event:
    reason: UsersUpdated
    message: Updated the users and passwords, without a restart.
  when: __redis_cluster_plan.update_acl | selectattr('outdated') | length > 0

- name: configure | Apply the settings that need no restart
  rolecall.ops.redis_config:
    nodes: "{{ __redis_cluster_plan.configure }}"
  when: __redis_cluster_plan.configure | length > 0
  register: __redis_cluster_configured

- name: configure | Emit an Event for the new settings
  rolecall.ops.event:
    reason: SettingsApplied
    message: Applied {{ __redis_cluster_configured.applied | rolecall.ops.redis_name_list }}, without a restart.
  when: __redis_cluster_configured.applied | default([]) | length > 0

- name: configure | Make the kubelet mount the new certificate now
  ansible.builtin.include_tasks: refresh_mounts.yml
  when: __redis_cluster_lagging | length > 0
  vars:
    __redis_cluster_lagging: "{{ __redis_cluster_configured.lagging | default([]) }}"

- name: configure | Observe the result
  ansible.builtin.import_tasks: observe.yml
