---
# Reports a condition about what the operator does by itself. Call it before the store's health is evaluated.
- name: notice | Set the condition
  rolecall.ops.report:
    conditions: ["{{ store_notice.condition }}"]

- name: notice | Emit a warning if the condition has just become false, or has another reason
  rolecall.ops.event:
    type: Warning
    reason: "{{ store_notice.condition.reason }}"
    message: "{{ store_notice.condition.message }}"
  when:
    - store_notice.condition.status == 'False'
    - store_notice.condition.reason not in cr.status.conditions | default([]) | selectattr('type', 'eq', store_notice.condition.type) | map(attribute='reason')

- name: notice | Show a false condition in Ready too, and set the timer
  ansible.builtin.set_fact:
    store_warnings: "{{ store_warnings | default([]) + (__store_problems if store_notice.is_unmet else []) }}"
    store_notes: "{{ store_notes | default([]) + ([] if store_notice.is_unmet else __store_problems) }}"
    store_timers: "{{ store_timers + store_notice.timers }}"
  vars:
    __store_problems: "{{ [store_notice.condition.message] if store_notice.condition.status == 'False' else [] }}"
