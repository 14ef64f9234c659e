---
# For __redis_successor, which the module in store_step_result has promoted. If the run is killed before the Service is
# changed, no client has reached it, and the next run may keep the old primary.
- name: announce_primary | Record the new primary, and that all others are behind it
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
  vars:
    store_changes: "{{ redis.record_changes | combine({'primary': __redis_new_primary}) }}"
    __redis_new_primary:
      pod: "{{ __redis_successor.pod }}"
      behind: "{{ redis.pods | reject('eq', __redis_successor.pod) | list }}"
      replicationId: "{{ store_step_result.replication_id | default('') }}"
      offset: "{{ store_step_result.offset | default(0) }}"

- name: announce_primary | Point the Service at it
  ansible.builtin.import_tasks: select_pod.yml
