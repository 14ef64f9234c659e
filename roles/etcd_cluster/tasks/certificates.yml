---
- name: certificates | Issue or renew the certificates, unless the spec names the user's own
  ansible.builtin.include_tasks: issue_certificates.yml
  when: cr.spec.tls.secrets is not defined

# Pods mount only the system Secret.
- name: certificates | Add each certificate to the system Secret, once every member would accept it
  ansible.builtin.set_fact:
    store_system_secret_desired: >-
      {{ store_system_secret_desired | combine(store_system_secret | rolecall.ops.etcd_tls_files(
           __etcd_cluster_certificates, __etcd_cluster_k8s.members | rolecall.ops.etcd_pods_have_loaded_cas(store_system_secret), now().timestamp())) }}
  vars:
    __etcd_cluster_certificates: >-
      {{ dict(cr.spec.tls.secrets | zip(cr.spec.tls.secrets.values() | map('extract', store_secrets)))
         if 'secrets' in cr.spec.tls else __etcd_cluster_issued_certs }}
  no_log: true
