---
# Every kind of store has a Service with the store's name. So if two stores of different kinds are created together with
# one name, only one gets past this task. The other never creates a Secret that both would use.
- name: reserve_name | Create the Service before any other object, with no selector yet
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Service
      metadata: {name: "{{ cr.metadata.name }}", namespace: "{{ cr.metadata.namespace }}", labels: "{{ store_labels }}"}
      spec: {ports: ["{{ store_port }}"]}
    apply: true
    server_side_apply: {field_manager: rolecall, force_conflicts: true}
