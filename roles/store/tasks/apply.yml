---
# store_manifests are those that the filter changed_manifests has returned.
- name: apply | Apply the objects that differ from their manifests
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ store_manifests }}"
    apply: true
    server_side_apply: "{{ store_server_side_apply }}"
