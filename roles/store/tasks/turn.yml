---
- name: turn | Report why the restarts wait
  rolecall.ops.report:
    ready: false
    reason: "{{ store_rollout_gate.reason }}"
    message: "{{ store_rollout_gate.message }}"
    requeue_after: "{{ store_rollout_gate.requeue_after }}"
  when: store_rollout_waits

# Turns limit how many stores restart pods at once (--max-rolling). A store requests one only when it could start at
# once, and keeps it until its last pod is ready again.
- name: turn | Request a turn to restart pods, or keep it
  rolecall.ops.report:
    wants_turn: >-
      {{ (store_rollout_gate.open and store_rollout_waits) or (store_rollout_gate.allowed and store_outdated)
         or (rolecall_turn | default(true) and store_restarting) }}
