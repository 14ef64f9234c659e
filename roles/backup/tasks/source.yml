---
- name: source | Read the restore's Job, which records its source
  ansible.builtin.import_tasks: observe_job.yml

- name: source | Find the backup
  ansible.builtin.set_fact:
    backup_found: >-
      {{ backup_wanted | rolecall.ops.backup_source(
           query('kubernetes.core.k8s', kind=__backup_driver.kinds.backup, resource_name=backup_wanted.backup, **__backup_api)
           if 'backup' in backup_wanted else [], backup_job_state) }}
