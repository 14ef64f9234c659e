---
- name: refuse | Say what to correct
  rolecall.ops.report:
    ready: false
    stalled: true
    reason: "{{ store_reason }}"
    message: "{{ store_spec_errors | join(' ') }}"
    conditions:
      - type: Available
        status: "{{ 'Unknown' if store_pods else 'False' }}"
        reason: "{{ store_reason }}"
        message: The servers are left as they are, and are not observed, until that is corrected.
