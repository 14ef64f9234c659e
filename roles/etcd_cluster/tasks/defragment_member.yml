---
# Part of each step that frees space.
- name: defragment_member | Defragment the member's database
  rolecall.ops.etcd_defragment:
    via: "{{ member }}"
  register: store_step_result

- name: defragment_member | Emit an Event
  rolecall.ops.event:
    reason: Defragmented
    message: Defragmented {{ member.name }}, from {{ member.size | human_readable }} to {{ store_step_result.size | human_readable }}.
  when: store_step_result.deferred is not defined
