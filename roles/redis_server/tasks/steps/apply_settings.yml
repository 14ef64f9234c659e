---
# This step also finds the settings that need a restart. Their pods are in redis.outdated_pods after the next observation.
- name: steps | apply_settings | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: apply_settings
      message: Applying new settings or a new certificate to {{ redis.nodes_with_old_settings | map(attribute='pod') | rolecall.ops.redis_name_list }}.
      shares_view: true

- name: steps | apply_settings | Apply the settings
  when: store_step_allowed
  block:
    - name: steps | apply_settings | Apply the settings that need no restart
      rolecall.ops.redis_config:
        nodes: "{{ redis.nodes_with_old_settings }}"
      register: redis_server_configured

    - name: steps | apply_settings | Emit an Event
      rolecall.ops.event:
        reason: SettingsApplied
        message: Applied {{ redis_server_configured.applied | rolecall.ops.redis_name_list }}, without a restart.
      when: redis_server_configured.applied | length > 0

    - name: steps | apply_settings | Make the kubelet mount the new certificate now
      ansible.builtin.include_tasks: refresh_mounts.yml
      when: redis_server_configured.lagging | length > 0
      vars:
        __redis_server_lagging: "{{ redis_server_configured.lagging }}"
