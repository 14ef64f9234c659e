product: portal
api_version: example.com/v1
kind: Portal
operator_version: "{{ lookup('env', 'OPERATOR_VERSION') | default('1.8.0', true) }}"
inherited_labels: []
no_log: true
