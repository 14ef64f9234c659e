---
- name: try_pod | Have the API server check a StatefulSet with the new pod, and make none
  kubernetes.core.k8s:
    definition:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: "{{ __etcd_cluster_name }}-etcd-trial", namespace: "{{ __etcd_cluster_namespace }}"}
      spec:
        selector: {matchLabels: "{{ __etcd_cluster_selector }}"}
        template: "{{ __etcd_cluster_wanted_pod | rolecall.ops.merge_pod({'spec': {'volumes': [{'name': 'data'}]}}) }}"
    apply: true
    server_side_apply: "{{ __etcd_cluster_apply }}"
  check_mode: true
  changed_when: false
