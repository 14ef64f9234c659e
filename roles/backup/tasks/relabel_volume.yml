---
- name: relabel_volume | Replace the store's labels on the backup PVC, if it still has them
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_pvc_name }}"
    definition:
      metadata:
        labels: "{{ __backup_pvc_labels }}"
        annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false", argocd.argoproj.io/compare-options: IgnoreExtraneous}
  when: >-
    query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace,
          label_selector=__backup_labels.items() | map('join', '=') | join(','))
    | selectattr('metadata.name', 'eq', __backup_pvc_name) | list is truthy
