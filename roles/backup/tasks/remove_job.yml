---
# In the foreground, so that no Job of the same name starts while a pod of this one still writes.
- name: remove_job | Delete it with its pods
  kubernetes.core.k8s:
    state: absent
    api_version: batch/v1
    kind: Job
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ backup_job_name }}"
    delete_options: {propagationPolicy: Foreground}
