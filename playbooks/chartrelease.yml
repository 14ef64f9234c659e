---
- name: Reconcile a ChartRelease
  hosts: localhost
  gather_facts: false
  roles:
    - role: rolecall.ops.helm_chart
      vars:
        helm_chart_remote: "{{ cr.spec.chart }}"
        helm_chart_values: "{{ cr.spec['values'] | rolecall.ops.helm_values({}) }}"
        helm_chart_timeout: "{{ cr.spec.timeout }}"
