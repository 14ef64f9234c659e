---
- name: restore | drop_seed | Delete the seed's Job
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}
  vars:
    backup_job_name: "{{ __mysql_stale_seed.job }}"

- name: restore | drop_seed | Delete the seed's PVC, which no client has written to
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __mysql_stale_seed.pvc }}"
