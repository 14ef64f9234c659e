---
__gateway_folder: /run/gateway  # a volume shared with nginx's container
__gateway_pod: "{{ lookup('ansible.builtin.env', 'POD_NAME') }}"
__gateway_namespace: {namespace: "{{ cr.metadata.namespace }}"}
__gateway_labels: {app.kubernetes.io/name: gateway, app.kubernetes.io/component: certificate}
__gateway_revision_url: http://127.0.0.1:8081/revision
