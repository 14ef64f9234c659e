---
# Stores of all kinds have a Service of their own name. So of two that are created together, only one gets past this
# task, and the other never makes a Secret that both would use.
- name: reserve_name | Create the Service before any other object, with no pods behind it yet
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Service
      metadata: {name: "{{ cr.metadata.name }}", namespace: "{{ cr.metadata.namespace }}", labels: "{{ store_labels }}"}
      spec: {ports: ["{{ store_port }}"]}
    apply: true
    server_side_apply: {field_manager: rolecall, force_conflicts: true}
