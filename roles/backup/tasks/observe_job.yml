---
- name: observe_job | Read the Job and its pods
  ansible.builtin.set_fact:
    backup_job_state: >-
      {{ query('kubernetes.core.k8s', api_version='batch/v1', kind='Job', namespace=cr.metadata.namespace, resource_name=backup_job_name)
         | rolecall.ops.job_state(query('kubernetes.core.k8s', kind='Pod', namespace=cr.metadata.namespace,
                                        label_selector='batch.kubernetes.io/job-name=' ~ backup_job_name)) }}
