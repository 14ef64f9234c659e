---
- name: refuse | Say what to correct
  rolecall.ops.report:
    ready: false
    stalled: true
    reason: InvalidSpec
    message: "{{ store_problems | join(' ') }}"
    conditions:
      - type: Available
        status: "{{ 'Unknown' if store_pods else 'False' }}"
        reason: InvalidSpec
        message: The servers are left as they are, and are not observed, until the spec is corrected.
