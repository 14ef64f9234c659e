---
- name: starting | Report the pods that are starting
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: starting.yml}
  vars:
    store_pod_count: "{{ cr.spec.instances }}"

- name: starting | End the run
  ansible.builtin.meta: end_role
  when: store_starting | length > 0
