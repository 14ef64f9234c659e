---
# kubernetes.core has no module for this.
- name: roll_back | Roll back to the last healthy revision
  ansible.builtin.command:
    argv:
      - helm
      - rollback
      - "{{ cr.metadata.name }}"
      - "{{ __helm_chart_plan.to }}"
      - --namespace={{ cr.metadata.namespace }}
      - --timeout={{ helm_chart_timeout }}
      - --history-max=10
  changed_when: true

- name: roll_back | Emit an Event
  rolecall.ops.event:
    type: Warning
    reason: RolledBack
    message: Rolled back to revision {{ __helm_chart_plan.to }}. {{ __helm_chart_plan.message }}
