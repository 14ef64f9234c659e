---
- name: relabel_volume | Give the backups' claim labels of its own, if it still has the store's
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_claim_name }}"
    definition:
      metadata:
        labels: "{{ __backup_claim_labels }}"
        annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false", argocd.argoproj.io/compare-options: IgnoreExtraneous}
  when: >-
    query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace,
          label_selector=__backup_labels.items() | map('join', '=') | join(','))
    | selectattr('metadata.name', 'eq', __backup_claim_name) | list is truthy
