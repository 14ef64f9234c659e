---
- name: report | Publish the store's health, and request or keep a turn to restart pods (--max-rolling)
  rolecall.ops.report:
    ready: "{{ store_health.ready }}"
    stalled: "{{ store_health.stalled }}"
    reason: "{{ store_health.reason }}"
    message: "{{ store_health.message }}"
    conditions: "{{ store_health.conditions }}"
    status: "{{ store_health.status }}"
    ahead: "{{ store_health.ahead or omit }}"
    wants_turn: "{{ store_health.wants_turn }}"
    requeue_after: "{{ store_health.requeue_after or omit }}"
