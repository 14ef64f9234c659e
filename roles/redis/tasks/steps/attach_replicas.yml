---
- name: steps | attach_replicas | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: attach_replicas
      reason: AttachingReplicas
      message: Attaching {{ redis.unattached_nodes | map(attribute='pod') | rolecall.ops.redis_name_list }} to {{ redis.primary.pod }}.
      heals: true
      shares_view: true

- name: steps | attach_replicas | Attach the replicas
  when: store_step_allowed
  block:
    - name: steps | attach_replicas | Make each follow the primary, and disconnect the clients of a former primary
      rolecall.ops.redis_follow:
        primary: "{{ redis.primary }}"
        nodes: "{{ redis.unattached_nodes }}"
        replication_password: "{{ __redis_replication_password }}"

    - name: steps | attach_replicas | Emit an Event if there was a second primary
      rolecall.ops.event:
        type: Warning
        reason: PrimaryDemoted
        message: Made {{ item.pod }} a replica of {{ redis.primary.pod }}, which the Service selects.
      loop: "{{ redis.unattached_nodes | selectattr('role', 'eq', 'primary') }}"
  rescue:
    - name: steps | attach_replicas | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
