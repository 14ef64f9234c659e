---
- name: try_pod | Validate the new pod template with a server-side dry run of a StatefulSet
  kubernetes.core.k8s:
    definition:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: "{{ cr.metadata.name }}-trial", namespace: "{{ cr.metadata.namespace }}"}
      spec:
        selector: {matchLabels: "{{ store_pod.metadata.labels }}"}
        template: "{{ store_pod | rolecall.ops.merge_pod({'spec': {'volumes': [{'name': 'data'}]}}) }}"
    apply: true
    server_side_apply: {field_manager: rolecall, force_conflicts: true}
  check_mode: true
  changed_when: false
