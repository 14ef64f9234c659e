---
# While the spec is not applied, a replaced instance gets a copy of the primary's StatefulSet.
- name: keep_instances | Choose the instances for the last valid spec
  ansible.builtin.set_fact:
    __mysql_layout: "{{ __mysql_wanted_layout }}"
    __mysql_statefulsets: >-
      {{ store_statefulsets | rolecall.ops.mysql_with_new_instances(__mysql_wanted_layout.numbers, store_record.primary.pod | default('')) }}

- name: keep_instances | Add the missing instances
  when: __mysql_new | length > 0
  vars:
    __mysql_new: "{{ __mysql_statefulsets | rejectattr('metadata.uid', 'defined') | list }}"
  block:
    - name: keep_instances | Create their StatefulSets
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
      vars:
        store_manifests: "{{ __mysql_new }}"
  rescue:
    - name: keep_instances | Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
