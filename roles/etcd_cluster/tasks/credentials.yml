---
- name: credentials | Reserve the name of a new cluster
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: reserve_name.yml}
  when: not (store_system_secret or store_services)

- name: credentials | Keep or generate the passwords
  ansible.builtin.set_fact:
    store_system_secret_desired: >-
      {{ {'trust': '', 'certificates': '', 'operator-password': 16 | rolecall.ops.new_password} | combine(store_system_secret) }}
    __etcd_cluster_root_password: "{{ store_secrets[store_auth_secret].password | default(16 | rolecall.ops.new_password) }}"
    __etcd_cluster_needs_auth_secret: "{{ store_spec_valid and cr.spec.auth.enabled and store_auth_secret not in store_secrets }}"
  no_log: true

- name: credentials | Provide the certificates
  ansible.builtin.include_tasks: certificates.yml
  when: cr.spec.tls.enabled and not store_spec_errors | select('match', 'spec.tls') | list

- name: credentials | Store the Secrets
  ansible.builtin.include_tasks: store_secrets.yml
  when: store_system_secret_desired != store_system_secret or __etcd_cluster_needs_auth_secret
