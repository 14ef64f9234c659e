---
# The resource never owns its data, so only this step can remove it. The policy is read here, at the last moment.
- name: delete | Remove the workloads, which would claim their volumes again, and then the data
  kubernetes.core.k8s:
    state: absent
    api_version: "{{ item.api_version }}"
    kind: "{{ item.kind }}"
    namespace: "{{ cr.metadata.namespace }}"
    label_selectors: ["{{ store_label_query }}"]  # a Secret that the user made has no such labels
    delete_all: true
  loop:
    - {api_version: apps/v1, kind: StatefulSet}
    - {api_version: v1, kind: PersistentVolumeClaim}
    - {api_version: v1, kind: ConfigMap}
    - {api_version: v1, kind: Secret}
  when: cr.spec.deletionPolicy == 'Delete'
  no_log: true
