---
# Foreground deletion keeps a new Job of the same name from starting while a pod of this one still writes.
- name: remove_job | Delete the Job and its pods, if rolecall manages it
  kubernetes.core.k8s:
    state: absent
    api_version: batch/v1
    kind: Job
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ backup_job_name }}"
    delete_options: {propagationPolicy: Foreground}
  when: >-
    query('kubernetes.core.k8s', api_version='batch/v1', kind='Job', namespace=cr.metadata.namespace, resource_name=backup_job_name)
    | rolecall.ops.without_labels({'app.kubernetes.io/managed-by': 'rolecall'}) is falsy
