---
- name: read | Read the objects that every Redis has
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: read.yml}

# After a restore or a deletion with deletionPolicy Retain, only the record knows the primary.
- name: read | Find the pod that the Service selects
  ansible.builtin.set_fact:
    __redis_selected: >-
      {{ store_services | rolecall.ops.redis_selected_pod(cr.metadata.name, __redis_volumes) or store_record.primary.pod | default(none) }}
