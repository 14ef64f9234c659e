---
- name: credentials | Reserve the name of a new cluster
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: reserve_name.yml
  when: not (__etcd_cluster_system_secret_current or __etcd_cluster_services)
  vars:
    store_labels: "{{ __etcd_cluster_labels }}"
    store_port: {name: client, port: 2379, targetPort: client}

- name: credentials | Issue or renew the certificates
  ansible.builtin.include_tasks: issue_certificates.yml
  when: cr.spec.tls.enabled and cr.spec.tls.secrets is not defined

# Pods mount only the system Secret. A certificate is copied into it once every member would accept it.
- name: credentials | Compute the contents of the system Secret
  ansible.builtin.set_fact:
    __etcd_cluster_system_secret_desired: >-
      {{ {'trust': '', 'certificates': ''} | combine(__etcd_cluster_system_secret_current, __etcd_cluster_valid_tls_files, __etcd_cluster_login) }}
    __etcd_cluster_root_password: "{{ __etcd_cluster_secrets[__etcd_cluster_auth_secret].password | default(16 | rolecall.ops.new_password) }}"
  vars:
    __etcd_cluster_login:
      operator-password: "{{ __etcd_cluster_system_secret_current['operator-password'] | default(16 | rolecall.ops.new_password) }}"
    __etcd_cluster_valid_tls_files: >-
      {{ __etcd_cluster_tls_files if cr.spec.tls.enabled and not __etcd_cluster_spec_errors | select('match', 'spec.tls') | list else {} }}
  no_log: true

- name: credentials | Store the Secrets
  ansible.builtin.include_tasks: store_secrets.yml
  when: __etcd_cluster_system_secret_desired != __etcd_cluster_system_secret_current or __etcd_cluster_needs_auth_secret
