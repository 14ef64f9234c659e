---
# This step also lets a node that started empty serve replicas, once that can erase no data.
- name: steps | update_users | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: update_users
      message: Updating the users and passwords of {{ redis.nodes_with_old_users | map(attribute='pod') | rolecall.ops.redis_name_list }}.
      shares_view: true

- name: steps | update_users | Update the users
  when: store_step_allowed
  block:
    - name: steps | update_users | Set the users and their passwords
      rolecall.ops.redis_acl:
        nodes: "{{ redis.nodes_with_old_users }}"
        lines: "{{ store_system_secret_desired['users.acl'].splitlines() }}"

    - name: steps | update_users | Emit an Event
      rolecall.ops.event:
        reason: UsersUpdated
        message: Updated the users and passwords, without a restart.
      when: redis.nodes_with_old_users | selectattr('outdated') | length > 0
