---
- name: credentials | Reserve the name of a new cluster
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: reserve_name.yml}
  when: not (store_system_secret or store_services)

- name: credentials | Issue or renew the certificate
  ansible.builtin.include_tasks: issue_certificate.yml
  when: cr.spec.tls.enabled and cr.spec.tls.secretName is not defined

# Pods mount only the system Secret, so the contents of a user's Secret reach them only after validation.
- name: credentials | Keep the existing passwords, and generate the missing ones
  ansible.builtin.set_fact:
    store_system_secret_desired: >-
      {{ store_system_secret | rolecall.ops.mysql_system_secret(__mysql_certificate)
         | rolecall.ops.mysql_with_import_login(cr.spec, store_record, store_secrets) }}
    __mysql_needs_auth_secret: "{{ store_spec_valid and store_auth_secret not in store_secrets }}"
    __mysql_root_password: >-
      {{ __mysql_last_password if not store_spec_valid
         else store_secrets[store_auth_secret].password if store_auth_secret in store_secrets
         else __mysql_last_password or 16 | rolecall.ops.new_password }}
  vars:
    # It stays while the spec is invalid, and if NAME-auth is deleted, so that no client is locked out.
    __mysql_last_password: "{{ store_secrets[cr.status.binding.name | default('')].password | default('') }}"
  no_log: true

- name: credentials | Store the Secrets
  ansible.builtin.include_tasks: store_secrets.yml
  when: __mysql_needs_auth_secret or store_system_secret_desired != store_system_secret
