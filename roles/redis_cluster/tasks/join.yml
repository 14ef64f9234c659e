---
# Also what heals a cluster whose pods have all come back on new addresses.
- name: join | Introduce the nodes to each other
  rolecall.ops.redis_meet:
    namespace: "{{ __redis_cluster_namespace }}"
    username: "{{ __redis_cluster_operator_user }}"
    password: "{{ __redis_cluster_passwords.operator }}"
    nodes: "{{ __redis_cluster_plan.meet }}"
  when: __redis_cluster_plan.meet | length > 0

- name: join | Attach each replica to the master of its shard
  rolecall.ops.redis_replicate:
    namespace: "{{ __redis_cluster_namespace }}"
    username: "{{ __redis_cluster_operator_user }}"
    password: "{{ __redis_cluster_passwords.operator }}"
    nodes: "{{ __redis_cluster_plan.replicate }}"
  when: __redis_cluster_plan.replicate | length > 0
  register: __redis_cluster_replicas

- name: join | Record the new replicas
  rolecall.ops.event:
    reason: ReplicasAttached
    message: Attached {{ __redis_cluster_replicas.attached | join(', ') }}.
  when: __redis_cluster_replicas.attached | default([]) | length > 0

- name: join | Observe the result
  ansible.builtin.import_tasks: observe.yml
