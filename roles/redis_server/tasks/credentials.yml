---
- name: credentials | Reserve the name of a new store
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: reserve_name.yml}
  when: not (store_system_secret or store_services)

- name: credentials | Issue or renew the certificate
  ansible.builtin.include_tasks: issue_certificate.yml
  when: cr.spec.tls.enabled and cr.spec.tls.secretName is not defined

- name: credentials | Keep the existing passwords and generate the missing ones
  ansible.builtin.set_fact:
    __redis_server_passwords: >-
      {{ store_system_secret | rolecall.ops.redis_passwords(cr.spec.auth, store_auth_secret, store_secrets) }}
    __redis_server_needs_auth_secret: "{{ store_spec_valid and cr.spec.auth.enabled and store_auth_secret not in store_secrets }}"
  no_log: true

# Pods mount only the system Secret, so the contents of a user's Secret reach them only after validation.
- name: credentials | Build the contents of the system Secret
  ansible.builtin.set_fact:
    store_system_secret_desired: "{{ __redis_server_logins | combine(__redis_server_tls_files) }}"
  vars:
    __redis_server_users: >-
      {{ (__redis_server_own_users + redis_server_replication_users + cr.spec.auth.users | default([]))
         | rolecall.ops.redis_without_clients('replacing' in store_record) }}
    # Even while the spec is invalid, old passwords expire and the certificate is renewed.
    __redis_server_logins: >-
      {{ store_system_secret | rolecall.ops.redis_logins(
           __redis_server_users, __redis_server_passwords, now().timestamp(), cr.spec.auth.overlapSeconds)
         if store_spec_valid else store_system_secret | rolecall.ops.redis_without_expired(now().timestamp()) }}
    __redis_server_tls_files: >-
      {{ __redis_server_certificate | rolecall.ops.redis_tls_files(store_system_secret)
         if cr.spec.tls.enabled and (store_spec_valid or not __redis_server_certificate | rolecall.ops.certificate_problems)
         else {} }}
  no_log: true

- name: credentials | Store the Secrets
  ansible.builtin.include_tasks: store_secrets.yml
  when: store_system_secret_desired != store_system_secret

- name: credentials | Schedule a run for when an old password expires
  ansible.builtin.set_fact:
    store_timers: "{{ store_timers + store_system_secret_desired | rolecall.ops.redis_overlaps_left(now().timestamp()) }}"
