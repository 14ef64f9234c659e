---
- name: turn | Say why the restarts wait
  rolecall.ops.report:
    ready: false
    reason: "{{ store_rollout_gate.reason }}"
    message: "{{ store_rollout_gate.message }}"
    requeue_after: "{{ store_rollout_gate.requeue_after }}"
  when: store_rollout_deferred

# A store asks only when it could begin at once, and keeps its turn until the last pod is back.
- name: turn | Ask for a turn, or keep it
  rolecall.ops.report:
    wants_turn: >-
      {{ (store_rollout_gate.open and store_rollout_deferred) or (store_rollout_gate.allowed and store_outdated) or (rolecall_turn | default(true) and store_restarting) }}
