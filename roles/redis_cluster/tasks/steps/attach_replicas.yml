---
- name: steps | attach_replicas | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: attach_replicas
      reason: AttachingReplicas
      message: Attaching {{ redis.unattached_nodes | map(attribute='pod') | rolecall.ops.redis_name_list }} as replicas.
      shares_view: true

- name: steps | attach_replicas | Attach the replicas
  when: store_step_allowed
  block:
    - name: steps | attach_replicas | Send CLUSTER REPLICATE
      rolecall.ops.redis_replicate:
        nodes: "{{ redis.unattached_nodes }}"
      register: __redis_cluster_replicas

    - name: steps | attach_replicas | Emit an Event
      rolecall.ops.event:
        reason: ReplicasAttached
        message: Attached {{ __redis_cluster_replicas.attached | rolecall.ops.redis_name_list }} as replicas.
      when: __redis_cluster_replicas.attached | length > 0
  rescue:
    - name: steps | attach_replicas | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
