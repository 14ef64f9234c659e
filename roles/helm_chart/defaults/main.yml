---
helm_chart_path: "{{ rolecall_chart.path | default('') }}"
helm_chart_remote: {}
helm_chart_values: "{{ cr.spec | default({}) | rolecall.ops.helm_values(rolecall_chart.overrides | default({})) }}"
helm_chart_timeout: 5m
helm_chart_allowed_urls: "{{ lookup('ansible.builtin.env', 'ROLECALL_ALLOWED_URLS').split(',') }}"
