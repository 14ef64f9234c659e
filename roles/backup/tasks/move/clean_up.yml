---
# A copy's budget is created first and deleted last, so it shows that something of the copy may be left.
- name: move | clean_up | Delete the objects of each copy in __backup_ended_copies
  kubernetes.core.k8s:
    state: absent
    namespace: "{{ cr.metadata.namespace }}"
    definition: >-
      {{ query('rolecall.ops.objects', {'api_version': 'batch/v1', 'kind': 'Job'}, {'kind': 'Service'}, {'kind': 'Secret'},
               {'api_version': 'networking.k8s.io/v1', 'kind': 'NetworkPolicy'}, {'api_version': 'policy/v1', 'kind': 'PodDisruptionBudget'},
               namespace=cr.metadata.namespace, label_selector='app.kubernetes.io/managed-by=rolecall,rolecall.dev/copy=' ~ item)
         | flatten(1) | rolecall.ops.references }}
    delete_options: {propagationPolicy: Background}
    hidden_fields: [data, metadata.annotations]
  loop: "{{ __backup_ended_copies }}"
