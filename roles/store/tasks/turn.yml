---
- name: turn | Say why the restarts wait
  rolecall.ops.report:
    ready: false
    reason: "{{ store_gate.reason }}"
    message: "{{ store_gate.message }}"
    requeue_after: "{{ store_gate.requeue_after }}"
  when: store_held

# A store asks only when it could begin at once, and keeps its turn until the last pod is back.
- name: turn | Ask for a turn, or keep it
  rolecall.ops.report:
    wants_turn: >-
      {{ (store_gate.open and store_held) or (store_gate.allowed and store_outdated) or (rolecall_turn | default(true) and store_restarting) }}
