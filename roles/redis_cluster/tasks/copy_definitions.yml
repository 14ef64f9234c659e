---
# A shard that lost its data has also lost its functions and search indexes. The other shards still have theirs.
- name: copy_definitions | Copy functions and search indexes to the masters that start empty
  rolecall.ops.redis_copy_definitions:
    nodes: "{{ __redis_cluster_plan.all_masters + __redis_cluster_plan.promote }}"
    receivers: "{{ __redis_cluster_plan.start_empty }}"
  register: __redis_cluster_definitions

- name: copy_definitions | Warn about search indexes that this version cannot copy
  rolecall.ops.event:
    type: Warning
    reason: IndexesMissing
    message: >-
      The shard that lost its data also lost the search indexes
      {{ __redis_cluster_definitions.missing_indexes | rolecall.ops.redis_name_list }}, so searches fail or miss its keys.
      Run their FT.CREATE on its master.
  when: __redis_cluster_definitions.missing_indexes | length > 0
