---
- name: refuse | Report what must be corrected
  rolecall.ops.report:
    ready: false
    stalled: true
    reason: "{{ store_reason }}"
    message: "{{ store_spec_errors | join(' ') }}"
    conditions:
      - type: Available
        status: "{{ 'Unknown' if store_pods else 'False' }}"
        reason: "{{ store_reason }}"
        message: The operator does not change or check the servers until the problem in the Ready condition is corrected.
